"""Cut a long document into passages that know their parent."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from arsearch.documents import SENTENCE_ENDS, Document

# A field of more characters than this is cut like the text. Copied to every passage, it would multiply the index.
MAX_INHERITED_CHARACTERS = 500

_WORD = re.compile(r"\S+\s*")
# A stop may be followed by closing quotes; one inside a word, as in 3.5, ends nothing.
_SENTENCE_END = re.compile(rf"[{re.escape(SENTENCE_ENDS)}][\"'»”’)\]\u200e\u200f]*\Z")
_ADDED_FIELDS = ("parent", "passage")


def cut_passages(document: Document, words: int) -> Iterator[Document]:
    """Passages of at most `words` words: first those of the text, then those of each long field.

    The texts join up to exactly the document's text. A piece of a long field stays in that field.
    """
    fields = {f"source_{key}" if key in _ADDED_FIELDS else key: value for key, value in document.metadata.items()}
    inherited, long = _split_fields(fields)
    passages: list[tuple[str, dict[str, Any]]] = [(text, {}) for text in _cut_text(document.text, words) if text]
    wordless = {}
    for key, value in long.items():
        if _word_count(value) > 1:
            passages += [("", {key: piece}) for piece in _cut_value(value, words)]
        else:
            wordless[key] = value  # Such as a vector or an encoded picture, which the first passage keeps.
    for number, (text, own) in enumerate(passages or [("", {})], 1):
        own = own | wordless if number == 1 else own
        metadata = {**_merged(inherited, own), "parent": document.id, "passage": number}
        yield Document(f"{document.id}#{number}", text, document.title, metadata)


def _split_fields(fields: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The short fields and the long. An object with a long field in it gives its short ones to the first."""
    short, long = {}, {}
    for key, value in fields.items():
        if not is_long(value):
            short[key] = value
        elif isinstance(value, dict) and not is_long((parts := _split_fields(value))[0]):
            short[key], long[key] = parts
        else:
            long[key] = value
    return short, long


def _merged(short: dict[str, Any], long: dict[str, Any]) -> dict[str, Any]:
    return short | {key: _merged(short[key], value) if key in short else value for key, value in long.items()}


def is_long(value: object) -> bool:
    return len(str(value)) > MAX_INHERITED_CHARACTERS


def _word_count(value: object) -> int:
    if isinstance(value, dict | list):
        return sum(map(_word_count, value.values() if isinstance(value, dict) else value))
    return len(value.split()) if isinstance(value, str) else 0


def _cut_value(value: Any, words: int) -> Iterator[Any]:
    """Pieces in the shape of the value. A list or an object gives as many whole members at a time as fit."""
    if isinstance(value, str):
        yield from _cut_text(value, words)
        return
    is_object = isinstance(value, dict)
    batch: dict[Any, Any] = {}
    size = 0
    for key, member in value.items() if is_object else enumerate(value):
        for piece in _cut_value(member, words) if _word_count(member) > words else [member]:
            if batch and (key in batch or size + _word_count(piece) > words):
                yield batch if is_object else list(batch.values())
                batch, size = {}, 0
            batch[key] = piece
            size += _word_count(piece)
    yield batch if is_object else list(batch.values())


def _cut_text(text: str, words: int) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *_passage_ends(text, words)])]


def _passage_ends(text: str, words: int) -> Iterator[int]:
    """Each passage takes all the whole sentences that fit. Only a longer sentence is cut between words."""
    in_passage = in_sentence = sentence_start = 0
    for word in _WORD.finditer(text):
        if in_passage == words:
            if in_sentence == words:
                in_sentence, sentence_start = 0, word.start()
            yield sentence_start
            in_passage = in_sentence
        in_passage += 1
        in_sentence += 1
        if "\n" in word[0] or _SENTENCE_END.search(word[0].rstrip()[-8:]):
            in_sentence, sentence_start = 0, word.end()
    yield len(text)
