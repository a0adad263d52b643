"""What a search corrected, ignored or did not understand."""

from typing import Any, Self

MAX_LISTED = 30
_SENTENCES = {
    "corrected": 'No document has "{typed}", so "{searched}" was searched.',
    "unknown_field": 'No document has the field "{field}". The fields are: {fields}.',
    "field_as_words": 'No document has the field "{field}", so it was searched as a word. The fields are: {fields}.',
    "without_vectors": "Only words were searched, not vectors: {reason}.",
}


class Note(str):
    """A sentence in English. Its `kind` and `details` let a program say it in another language."""

    kind: str
    details: dict[str, Any]

    def __new__(cls, kind: str, **details: Any) -> Self:
        shown = {name: _listed(value) if isinstance(value, list) else value for name, value in details.items()}
        note = super().__new__(cls, _SENTENCES[kind].format(**shown))
        note.kind, note.details = kind, details
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.kind,), self.details


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MAX_LISTED]) + (", …" if names[MAX_LISTED:] else "") or "none"
