"""Query to hits: parsing, cosine and BM25, the top k, conditions and snippets."""
