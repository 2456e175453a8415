"""One runner for any grid of independent tasks, whatever they compute.
It owns workers, Dask, progress, checkpoints, provenance and result files."""
