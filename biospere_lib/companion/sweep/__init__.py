"""Run a grid of fits on a Dask cluster, and keep every finished cell."""
