"""Compare units and models against relevance judgments."""
