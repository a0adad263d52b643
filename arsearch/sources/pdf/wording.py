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
_MOST_WORDS = 200
_MAX_REMEMBERED = 200_000

_UNSPELT = re.compile("[\u0640\u064b-\u065f\u0670\u06d6-\u06ed]")
_ARABIC_WORD = re.compile(f"[ء-يٱ-ۓ{UNKNOWN}]*[ء-يٱ-ۓ][ء-يٱ-ۓ{UNKNOWN}]*")
# Persian, Urdu and Kurdish have these letters, and the lexicon has none of their words.
_OTHER_LANGUAGE = re.compile("[پچژگٹڈڑںےہەێۆڕڵ]")
_OTHER_TOKEN = re.compile(r"[^\s\d!-/:-?\[-`{-~«»‘-‟–—…·•\u0600-\u06ff\u2190-\u2bff]{3,}")
# What a font of Arabic shapes under Latin codes gives: signs or capitals inside a word, or accents alone.
_NO_WORD = re.compile(f"[{UNKNOWN}@¡-©«-¿×÷ˆ-˝†-‹]|[a-zß-ÿ][À-Þ]|[ß-ÿ][A-Z]|[À-ÿ]{{4}}|^[b-df-hj-np-tv-xz]{{5,}}$")


class Quality(IntEnum):
    GARBLED, DOUBTFUL, SOUND = range(3)

    @classmethod
    def of(cls, sense: float) -> "Quality":
        return cls((sense >= _GARBLED) + (sense >= _SOUND))


class Judge:
    """Looks words up in the lexicon, and remembers the answers."""

    def __init__(self) -> None:
        self._weights: dict[str, int] = {}

    def weigh(self, words: Collection[str]) -> dict[str, int]:
        """How common each word is, on a scale of logarithms; 0 for one that the lexicon lacks."""
        if len(self._weights) > _MAX_REMEMBERED:
            self._weights.clear()
        if new := [word for word in words if word not in self._weights]:
            self._weights.update(zip(new, _look_up(new), strict=True))
        return {word: self._weights[word] for word in words}

    def known(self, words: Collection[str]) -> set[str]:
        return {word for word, weight in self.weigh(words).items() if weight}

    def sense(self, text: str) -> float:
        """The share of words that make sense: of the Arabic ones or of all, whichever is lower."""
        text = spelling(text)
        arabic = [word for word in dict.fromkeys(_ARABIC_WORD.findall(text)) if len(word) > 2]
        other = set(_OTHER_TOKEN.findall(_ARABIC_WORD.sub(" ", text)))
        share = self._arabic_sense(arabic[:: 1 + len(arabic) // _MOST_WORDS])
        sensible = share * len(arabic) + sum(not _NO_WORD.search(token) for token in other)
        if len(arabic) + len(other) < _FEWEST_WORDS:
            return 1 - text.count(UNKNOWN) / len(text) * 2 if text else 1
        overall = sensible / (len(arabic) + len(other))
        return min(share, overall) if len(arabic) >= _FEWEST_WORDS else overall

    def quality(self, text: str) -> Quality:
        return Quality.of(self.sense(text))

    def _arabic_sense(self, words: list[str]) -> float:
        # An unexplained glyph inside a word is often a kashida, which only stretches it.
        whole = [word.replace(UNKNOWN, "") for word in words if word == word.strip(UNKNOWN)]
        if sum(bool(_OTHER_LANGUAGE.search(word)) for word in whole) > max(1, len(words) / 25):
            return len(whole) / len(words)
        known = self.known(set(whole))
        return sum(word in known for word in whole) / len(words) if words else 1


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
