"""arsearch's analysis for Whoosh: `TEXT(analyzer=ArabicAnalyzer())`."""

from collections.abc import Iterator
from typing import Any

from arsearch.analysis import pieces
from arsearch.analysis.text import encode_fields
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.errors import InputError, import_extra

_whoosh = import_extra("whoosh.analysis", "whoosh")
_COLUMNS = {"form": pieces.FORM, "term": pieces.TERM, "root": pieces.ROOT}


class ArabicAnalyzer(_whoosh.Tokenizer):  # type: ignore[name-defined, misc]
    """Yields each word's lemma, or its `form` or `root`, with the offsets of the whole written word.

    Stop words are removed as Whoosh's own analysers remove theirs, and filters can follow with `|`.
    """

    def __init__(self, unit: str = "term") -> None:
        if unit not in _COLUMNS:
            raise InputError(f"unknown unit {unit!r}: choose one of {', '.join(_COLUMNS)}")
        self.unit = unit

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ArabicAnalyzer) and self.unit == other.unit

    def __hash__(self) -> int:
        return hash(self.unit)

    def __call__(
        self,
        value: str,
        positions: bool = False,
        chars: bool = False,
        keeporiginal: bool = False,
        removestops: bool = True,
        start_pos: int = 0,
        start_char: int = 0,
        tokenize: bool = True,
        mode: str = "",
        **kwargs: Any,
    ) -> Iterator[Any]:
        # Whoosh's convention is one token, changed and yielded again.
        token = _whoosh.Token(positions, chars, removestops=removestops, mode=mode, **kwargs)
        words = _words(value, _COLUMNS[self.unit]) if tokenize else [(_pattern(value), 0, len(value), False)]
        position = start_pos
        for key, start, end, is_stop in words:
            if is_stop and removestops:
                continue
            token.text, token.stopped, token.boost = key, is_stop, 1.0
            token.pos, token.startchar, token.endchar = position, start_char + start, start_char + end
            if keeporiginal:
                token.original = value[start:end]
            position += not is_stop
            yield token


def _words(text: str, column: int) -> list[tuple[str, int, int, bool]]:
    """Return each word's key, its offsets, and whether it is a stop word."""
    vocabulary = Vocabulary()
    tokens = vocabulary.scan(encode_fields([text]))[:-1]
    vocabulary.describe(for_tagging=False)
    rows = vocabulary.table[: vocabulary.pieces.length, [pieces.KIND, column]].tolist()
    keys = vocabulary.keys.texts()
    lengths = {piece: len(vocabulary.pieces.text(piece)) for piece in set(tokens.tolist())}
    words, end, after_word = [], 0, False
    for piece in tokens.tolist():
        kind, key = rows[piece]
        is_word = kind >= pieces.STOP_WORD
        start = end + (is_word and after_word)
        end, after_word = start + lengths[piece], is_word
        if is_word:
            words.append((keys[key], start, end, kind == pieces.STOP_WORD))
    return words


def _pattern(text: str) -> str:
    """Normalise the letters of a wildcard pattern or a range's end, which are not whole words to lemmatise."""
    for key, start, end, _ in reversed(_words(text, pieces.FORM)):
        text = text[:start] + key + text[end:]
    return text
