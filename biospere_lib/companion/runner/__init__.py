"""Run the notebooks through papermill, and build the book from them."""
