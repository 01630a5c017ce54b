"""Make the book, its slides and the students' pack from the executed notebooks."""
