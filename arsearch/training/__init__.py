"""Fit the weights that ship with arsearch. Needs the `train` extra."""
