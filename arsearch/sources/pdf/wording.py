"""Tell text from garbage. A PDF can look right and hold nonsense, and so can what OCR makes of a picture."""

import re
from collections.abc import Collection
from enum import IntEnum

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.text import analyse
from arsearch.sources.pdf.shapes import UNKNOWN

# Shares of a page's words that make sense.
_SOUND = 0.8
_GARBLED = 0.6
# Fewer words may all be names.
_FEWEST_WORDS = 8
_BENEFIT_OF_DOUBT = 4  # Words counted as right, for the sake of a short list of names.
_MOST_WORDS = 200
_LETTERS_PER_WORD = 6
_MAX_REMEMBERED = 200_000

_UNSPELT = re.compile("[\u0640\u064b-\u065f\u0670\u06d6-\u06ed]")
_ARABIC_WORD = re.compile(f"(?<!{UNKNOWN}){UNKNOWN}*[ء-يٱ-ۓ][ء-يٱ-ۓ{UNKNOWN}]*")
# An unexplained glyph between joined letters may be a kashida. Anywhere else, a letter is lost.
_HOLE = re.compile(f"(^|[ءاأإآدذرزوؤة]){UNKNOWN}|{UNKNOWN}$")
# Persian, Urdu and Kurdish have these letters, and the lexicon has none of their words.
_OTHER_LANGUAGE = re.compile("[پچژگٹڈڑںےہەێۆڕڵ]")
_OTHER_TOKEN = re.compile(r"[^\s\d!-/:-?\[-`{-~«»‘-‟–—…·•\u0600-\u06ff\u2190-\u2bff]{3,}")
# Beside a word, an unexplained glyph is a ligature or a mathematical sign.
_STRAY_SIGNS = re.compile(f"(?<=[a-z]{{3}}){UNKNOWN}{{1,2}}|{UNKNOWN}{{1,2}}(?=[a-z]{{3}})")
# What a font of Arabic shapes under Latin codes gives: signs or capitals inside a word, or accents alone.
_NO_WORD = re.compile(f"[{UNKNOWN}¡-©«-¿×÷ˆ-˝†-‹]|[a-zß-ÿ][À-Þ]|[ß-ÿ][A-Z]|[À-ÿ]{{4}}|^[b-df-hj-np-tv-xz]{{5,}}$")


class Quality(IntEnum):
    GARBLED, DOUBTFUL, SOUND = range(3)

    @classmethod
    def of(cls, sense: float) -> Quality:
        return cls((sense >= _GARBLED) + (sense >= _SOUND))


class Judge:
    """Weighs the words of one file."""

    def __init__(self) -> None:
        self._weights = {"": 0}
        self.is_other_language = False

    def weigh(self, words: Collection[str]) -> dict[str, int]:
        """How common each word is, on a scale of logarithms; 0 for one that the lexicon lacks."""
        if len(self._weights) > _MAX_REMEMBERED:
            self._weights = {"": 0}
        if new := [word for word in words if word not in self._weights]:
            self._weights.update(zip(new, _look_up(new), strict=True))
        return {word: self._weights[word] for word in words}

    def known(self, words: Collection[str]) -> set[str]:
        return {word for word, weight in self.weigh(words).items() if weight}

    def sense(self, text: str) -> float:
        """The share of words that make sense: of the Arabic ones or of all, whichever is lower."""
        text = spelling(text)
        arabic = [word for word in dict.fromkeys(_ARABIC_WORD.findall(text)) if len(word) > 2]
        share = self._arabic_sense(arabic[:: 1 + len(arabic) // _MOST_WORDS])
        # Garbage may have no spaces, so the rest is counted in letters.
        other = [_STRAY_SIGNS.sub("", token) for token in _OTHER_TOKEN.findall(_ARABIC_WORD.sub(" ", text))]
        words = len(arabic) + sum(map(len, other)) / _LETTERS_PER_WORD
        if words < _FEWEST_WORDS:
            return 1 - 2 * text.count(UNKNOWN) / max(1, len(text))
        sensible = sum(len(token) for token in other if not _NO_WORD.search(token)) / _LETTERS_PER_WORD
        overall = (share * len(arabic) + sensible) / words
        return min(share, overall) if len(arabic) >= _FEWEST_WORDS else overall

    def quality(self, text: str) -> Quality:
        return Quality.of(self.sense(text))

    def _arabic_sense(self, words: list[str]) -> float:
        whole = [word.replace(UNKNOWN, "") for word in words if not has_hole(word)]
        foreign = sum(bool(_OTHER_LANGUAGE.search(word)) for word in whole)
        is_other_language = foreign > len(words) / 25 and foreign > 1
        self.is_other_language |= is_other_language and foreign > 2
        known = set(whole) if is_other_language or self.is_other_language else self.known(set(whole))
        return (sum(word in known for word in whole) + _BENEFIT_OF_DOUBT) / (len(words) + _BENEFIT_OF_DOUBT)


def has_hole(word: str) -> bool:
    return UNKNOWN in word and bool(_HOLE.search(word))


def spelling(text: str) -> str:
    return _UNSPELT.sub("", text)


def word_set(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{3,}", spelling(text)))


def _look_up(words: list[str]) -> list[int]:
    _, text = analyse([("", word) for word in words], tagger=None)
    rows = text.table[text.tokens]
    weights = np.where(rows[:, pieces.ENTRY] < 0, 0, 1 + np.maximum(0, rows[:, pieces.FREQUENCY]))
    weights[rows[:, pieces.KIND] < pieces.STOP_WORD] = weights.max()
    # A compound name is two pieces, and as rare as the rarer.
    return np.minimum.reduceat(weights, text.bounds[:-1:2]).tolist()
