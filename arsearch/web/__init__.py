"""The search page and the read-only JSON API. They need the `serve` extra."""
