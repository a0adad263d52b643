"""A plan into the documents that match it, by skipping through posting lists."""
