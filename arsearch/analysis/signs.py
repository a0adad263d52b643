"""Signs that stand for several words, such as ﷺ.

A sign belongs to the gap between words, so a phrase that leaves it out passes over it. That gap has the
sign as its FORM and TERM, by which a phrase that includes the words can find it.
"""

import re
import unicodedata

from arsearch.analysis.alphabet import SIGNS

_MARKS = "[\u0640\u064b-\u0652\u0670]*"
_TYPED_AS = {" ": r"\s+", "ى": "[ىي]", "ي": "[يى]", "و": rf"و{_MARKS}\s*", "ا": "[اٱ]"}
_WORDS = {sign: unicodedata.normalize("NFKC", sign) for sign in SIGNS}
_SPELT = {sign: "".join(_TYPED_AS.get(letter, letter) + _MARKS for letter in words) for sign, words in _WORDS.items()}
_PATTERNS = {sign: re.compile(rf"(?<!\w){spelt}(?!\w)") for sign, spelt in _SPELT.items()}
_ANY = re.compile("|".join([*_SPELT, *_SPELT.values()]))


def has_sign(phrase: str) -> bool:
    """Whether it may have a sign or its words. This is quicker than listing its spellings."""
    return _ANY.search(phrase) is not None


def phrase_spellings(phrase: str) -> list[str]:
    """Return the phrase with its signs in words, and with such words as signs. Most phrases have just one spelling."""
    in_words = as_signs = phrase
    for sign, pattern in _PATTERNS.items():
        in_words, as_signs = in_words.replace(sign, f" {_WORDS[sign]} "), pattern.sub(sign, as_signs)
    return list(dict.fromkeys([in_words, as_signs]))
