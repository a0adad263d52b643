"""Help with a query: corrections, completions and similar documents."""
