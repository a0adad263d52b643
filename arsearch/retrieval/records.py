"""A hit as JSON, the same from the command line and from the server."""

from typing import Any

from arsearch.retrieval.hits import Hit


def hit_record(hit: Hit) -> dict[str, Any]:
    fields = ("rank", "id", "score", "title", "snippet", "highlights", "keyphrases", "metadata")
    return {field: getattr(hit, field) for field in fields}
