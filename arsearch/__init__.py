"""An Arabic search engine that indexes words, roots, noun phrases and keyphrases."""
