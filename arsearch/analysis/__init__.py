"""Text to token arrays: scan, normalise, segment, lemmatise, tag, and form noun phrases."""
