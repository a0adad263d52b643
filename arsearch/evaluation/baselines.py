"""The indexing units of the Arabic IR literature. Each turns one written word into its terms."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from arsearch.errors import import_extra

NGRAMS, NGRAM_LETTERS = "ngrams", 4
type WordTerms = Callable[[str], Sequence[str]]

# Larkey, Ballesteros and Connell's affixes. Each must leave two letters, and the conjunction three.
_LIGHT10_PREFIXES = re.compile("(?:و(?=...))?(?:(?:ال|وال|بال|كال|فال|لل)(?=..))?")
_LIGHT10_SUFFIXES = ("ها", "ان", "ات", "ون", "ين", "يه", "ية", "ه", "ة", "ي")
_FOLDS = str.maketrans("أإآىة", "ااايه")
# Marks, modifier letters such as the tatweel, and invisible formatting.
_NOT_SPELLING = ("Mn", "Lm", "Cf")


def unmarked(word: str) -> str:
    """Return a word's bare letters. The stemmers know only the commonest marks, which would cost them vowelled text."""
    letters = unicodedata.normalize("NFKC", word).casefold().replace("ٱ", "ا")
    return "".join(letter for letter in letters if unicodedata.category(letter) not in _NOT_SPELLING)


def normalised(word: str) -> str:
    """The literature's normalisation: bare letters, one alef, ي for ى, and ه for ة."""
    return unmarked(word).translate(_FOLDS)


def light10(word: str) -> list[str]:
    stem = _LIGHT10_PREFIXES.sub("", normalised(word), count=1)
    for suffix in _LIGHT10_SUFFIXES:
        if len(stem) >= len(suffix) + 2:
            stem = stem.removesuffix(suffix)
    return [stem]


def ngrams(word: str, n: int = NGRAM_LETTERS) -> list[str]:
    """Return each run of n letters in the word, or the whole of a shorter word."""
    letters = normalised(word)
    return [letters[start : start + n] for start in range(max(len(letters) - n, 0) + 1)]


def _stemming(stem: Callable[[str], str]) -> WordTerms:
    return lambda word: [stem(unmarked(word))]


# Each makes its function, so that a library is imported only when its baseline runs.
BASELINES: dict[str, Callable[..., WordTerms]] = {
    "light10": lambda: light10,
    "isri": lambda: _stemming(import_extra("nltk.stem.isri", "baselines").ISRIStemmer().stem),
    "snowball": lambda: _stemming(import_extra("Stemmer", "baselines").Stemmer("arabic").stemWord),
    NGRAMS: lambda **options: partial(ngrams, **options),
}
