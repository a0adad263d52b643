"""Models that read for meaning: by name, from a folder, or as plain functions. None is loaded until it is used."""
