"""The exercises, the students' notebooks, and their marking."""
