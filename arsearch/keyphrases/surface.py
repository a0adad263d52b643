"""Write a keyphrase as a person would: as in the text, without a leading conjunction or preposition."""

import re
import unicodedata
from typing import NamedTuple

from arsearch.analysis import pieces
from arsearch.analysis.grammar import PROCLITICS
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.kernels import Array
from arsearch.compute.strings import Strings

# Vowels, tatweel, Qur'anic and invisible marks; not the combining hamza, which is a letter.
_MARKS = re.compile(
    "[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)


def without_marks(text: str) -> str:
    return _MARKS.sub("", unicodedata.normalize("NFKC", text))


def as_opening(word: str, clitics: int) -> str:
    """Return an unmarked word as it opens a phrase: with its article, but no conjunction or preposition."""
    proclitic = PROCLITICS[clitics >> pieces.ENCLITIC_BITS]
    host = word[proclitic.length :]
    # In لله the preposition swallows the article.
    has_article = "ال" in proclitic.parts or (host == "له" and proclitic.parts[-1:] == ("ل",))
    return "ال" + host if has_article else host


class Speller(NamedTuple):
    """Spells phrases from piece numbers. The arrays give each piece's KIND and CLITICS."""

    written: Strings
    kinds: Array
    clitics: Array

    @classmethod
    def of_vocabulary(cls, vocabulary: Vocabulary) -> "Speller":
        return cls(vocabulary.pieces, vocabulary.table[:, pieces.KIND], vocabulary.table[:, pieces.CLITICS])

    def phrase(self, tokens: Array, words: int) -> str:
        """Return the phrase of that many words with which the tokens start."""
        chosen = [piece for piece in tokens[: 2 * words].tolist() if self.kinds[piece] >= pieces.STOP_WORD][:words]
        first, *others = (without_marks(self.written.text(piece)) for piece in chosen)
        return " ".join([as_opening(first, self.clitics[chosen[0]]), *others])
