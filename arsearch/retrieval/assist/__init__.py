"""Help with a query: corrections, synonyms, completions, why it found nothing, and other documents to offer."""
