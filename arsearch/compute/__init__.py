"""Array machinery that knows nothing of Arabic: kernels, string tables, array files and threads."""
