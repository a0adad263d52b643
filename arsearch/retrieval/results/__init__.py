"""Collect the matches, in order or in counts, and show them."""
