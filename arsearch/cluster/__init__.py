"""Build and batch-search on a Dask cluster whose machines share a file system. Needs the `cluster` extra."""
