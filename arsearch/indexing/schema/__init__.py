"""A record as fields: their names, the kinds of their values, and the columns that hold them."""
