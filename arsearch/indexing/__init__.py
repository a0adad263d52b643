"""Token arrays to inverted files, stored as immutable segments behind an atomically replaced manifest."""
