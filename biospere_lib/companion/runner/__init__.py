"""Run a notebook through papermill, and gather what notebooks recorded."""
