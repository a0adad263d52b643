"""Extract the keyphrases of one document, or of many."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from arsearch.documents import Document, DocumentLike, as_document
from arsearch.documents.names import role_of
from arsearch.errors import InputError
from arsearch.keyphrases.candidates import Keyphrase
from arsearch.keyphrases.checks import checked_fields, require_number
from arsearch.keyphrases.methods import DEFAULT_METHOD, configured
from arsearch.keyphrases.words import Fields

__all__ = ["MAX_KEYPHRASES", "Keyphrase", "extract_keyphrases", "extract_keyphrases_many"]

MAX_KEYPHRASES = 1000


def extract_keyphrases(
    text: str, title: str = "", k: int = 10, method: str = DEFAULT_METHOD, **options: Any
) -> list[Keyphrase]:
    """Return at most k keyphrases of a document, best first. The options are the method's own."""
    [keyphrases] = _extract([checked_fields(title, text)], k, method, options)
    return keyphrases


def extract_keyphrases_many(
    documents: Iterable[str | DocumentLike], k: int = 10, method: str = DEFAULT_METHOD, **options: Any
) -> Iterator[list[Keyphrase]]:
    """Yield the keyphrases of each text, `Document`, or mapping with `text` and perhaps `title`.

    Documents are read a bounded batch at a time, unless the method must first count frequencies
    or train vectors on all of them.
    """
    if isinstance(documents, str | Mapping | Document) or not isinstance(documents, Iterable):
        raise InputError("expected a list of documents; for one text, use extract_keyphrases")
    return _extract((_fields(item, number) for number, item in enumerate(documents, 1)), k, method, options)


def _extract(documents: Iterable[Fields], k: int, method: str, options: dict[str, Any]) -> Iterator[list[Keyphrase]]:
    require_number("k", k, 0, MAX_KEYPHRASES)
    return configured(method, options).extract(documents, int(k))


def _fields(item: str | DocumentLike, number: int) -> Fields:
    if isinstance(item, str):
        return checked_fields("", item)
    if isinstance(item, Mapping):
        item = {"id": number, **{name: own for name, own in item.items() if role_of(str(name)) in ("title", "text")}}
    document = item if isinstance(item, Document) else as_document(item)
    return checked_fields(document.title, document.text)
