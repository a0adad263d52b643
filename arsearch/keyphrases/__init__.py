"""Token arrays to ranked keyphrases."""
