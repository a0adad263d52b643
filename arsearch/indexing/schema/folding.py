"""Names and values as they are compared: however they are spelt."""

import functools
import re
import unicodedata

from arsearch.analysis.alphabet import fold, normalise_character

_ARTICLE = re.compile(r"(?<![^ .])ال(?=\w\w)")
_NAME_GAPS = re.compile(r"[\s_-]+")
_NOT_LETTERS, _DIGITS = re.compile(r"[\W_]+"), re.compile(r"\d+")


class _Folds(dict[int, str]):
    """A table for `str.translate` that asks the analyser of each character once, so values fold as words do."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        category = unicodedata.category(character)
        is_kept = category[0] in "PSZ" or category == "Cc"
        letters = character if is_kept else fold(normalise_character(character)[1])
        self[point] = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return self[point]


_FOLDS = _Folds()


def folded(text: str) -> str:
    """Drop case, marks, the hamza's seat, Persian letter forms, digit sets and extra spaces."""
    return " ".join((text.lower() if text.isascii() else unicodedata.normalize("NFC", text).translate(_FOLDS)).split())


@functools.lru_cache(4096)
def field_key(name: str) -> str:
    """Identify a field. The article does not matter, nor what parts the words, except a dot for nesting."""
    return _ARTICLE.sub("", _NAME_GAPS.sub(" ", folded(name))).replace(" ", "") or name


def collation_key(text: str) -> str:
    """Sort as an Arabic catalogue does: word by word, by folded letters, without the article. Part 2 precedes 10."""
    words = _ARTICLE.sub("", _NOT_LETTERS.sub(" ", folded(text)).strip())
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), words)
