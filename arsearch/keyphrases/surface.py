"""Write a keyphrase as a person would: as in the text, without a leading conjunction or preposition."""

import re
import unicodedata

from arsearch.analysis import pieces
from arsearch.analysis.grammar import PROCLITICS

# Vowels, tatweel, Qur'anic and invisible marks; not the combining hamza, which is a letter.
_MARKS = re.compile(
    "[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed\u08ca-\u08ff"
    "\ufc5e-\ufc63\ufcf2-\ufcf4\ufe70-\ufe7f"
    "\u00ad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]"
)


def without_marks(text: str) -> str:
    return unicodedata.normalize("NFKC", _MARKS.sub("", text))


def as_opening(phrase: str, clitics: int) -> str:
    """Drop an unmarked phrase's conjunction and preposition, but not its article. CLITICS are its first word's."""
    proclitic = PROCLITICS[clitics >> pieces.ENCLITIC_BITS]
    host = phrase.replace("و ", "و", phrase.startswith("و ") and proclitic.length > 0)[proclitic.length :]
    # In لله the preposition swallows the article.
    has_article = "ال" in proclitic.parts or (proclitic.parts[-1:] == ("ل",) and host.partition(" ")[0] == "له")
    return "ال" + host if has_article else host
