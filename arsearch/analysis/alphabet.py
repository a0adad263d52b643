"""What each character is to the analyser, and the two levels at which letters are compared.

*Normalising* removes what is not spelling: marks, tatweel, glyph shapes, letter case, digit sets
and the Persian and Urdu look-alikes. *Folding* then removes the distinctions that people often
leave out: the hamza's seat, ى against ي, and ة against ه. The lexicon is searched by folded
letters, and the distinctions that were typed then help to choose between its readings.
"""

import contextlib
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.documents import SENTENCE_ENDS

# Classes of characters. A word is a run of one of the last three, with any MARKs inside or after it.
SPACE, PUNCTUATION, SENTENCE_END, MARK, ARABIC, FOREIGN, DIGIT = range(7)
CHARACTERS = 0x20000  # Later planes hold ideographs, and count as FOREIGN.

HAMZA, ALEF, LAM, WAW, YEH, TEH, TEH_MARBUTA = map(ord, "ءالويتة")
JEEM, GHAIN, KAF, NOON = map(ord, "جغكن")
APOSTROPHE, COMMA, HYPHEN, POINT, SLASH, COLON, ZERO, NINE = map(ord, "',-./:09")
FATHA, KASRA = 0x64E, 0x650
MADDA_ABOVE, HAMZA_ABOVE, HAMZA_BELOW, DAGGER_ALEF = "\u0653", "\u0654", "\u0655", "\u0670"

# Any other letter that Unicode names as one of the alphabet "with" something, such as ڢ or ڵ, is that letter.
LOOK_ALIKES = str.maketrans(
    "ٱٲٳٵیېێۍےۓکڪګگڭݣڴڳڱۀەہھۂۃۆۇۈۋۅۉپچڤڥڨژںٹڈڑ\u06e7", "اأإأيييييئكككككككككهههههةووووووبجففقزنتدري"
)
# Punctuation that can stand inside a word (see `joiners`), and what it stands for.
JOINERS = dict(zip(",٬.٫:/-‐‑'’‘`´", ",,..:/---'''''", strict=True))
SIGNS = "ﷺﷻ"  # See `signs`.
ROMANISED_MARKS = "ʿʾʻʼʽʹ"  # Letters to Unicode, but seldom typed.

# Applied in order to words that hold a combining hamza, a dagger alef, ء before an alef, or للا.
# ^ and $ mark the ends.
REWRITES = (
    # Decomposed text, and the Uthmani hamza that rides on a tatweel.
    *[("ا" + HAMZA_ABOVE, "أ"), ("ا" + HAMZA_BELOW, "إ"), ("و" + HAMZA_ABOVE, "ؤ")],
    *[(yeh + hamza, "ئ") for yeh in "يى" for hamza in (HAMZA_ABOVE, HAMZA_BELOW)],
    *[("ه" + HAMZA_ABOVE, "ه"), (HAMZA_ABOVE, "ء"), (HAMZA_BELOW, "ء")],
    # In the mushaf a madda over a final alef, or before a hamza, only lengthens the recitation.
    *[("ا" + MADDA_ABOVE + after, "ا" + after) for after in "$ءئؤ"],
    *[("ا" + MADDA_ABOVE, "آ"), (MADDA_ABOVE, "")],
    *[(before + "ءا", before + "آ") for before in ("^", "^و", "^ف", "^ب", "ل", "قر")],
    *[("^ءأ", "^أأ"), ("^ءإ", "^أإ")],
    # The ligature of الله, copied backwards from a PDF.
    *[(before + "هللا$", before + "الله$") for before in ("^", "^و", "عبد")],
    # The few words whose standard spelling leaves the dagger alef out.
    *[
        (spelling.replace("-", DAGGER_ALEF), spelling.replace("-", ""))
        for spelling in ("حم-ن", "ه-ذ", "ه-ؤل", "ه-كذ", "ذ-لك", "ل-كن", "إل-ه", "لل-ه", "ول-ئك", "ى-$", "ا-")
    ],
    *[("و" + DAGGER_ALEF + "ة", "اة"), ("و" + DAGGER_ALEF + "ا$", "ا$"), ("ى" + DAGGER_ALEF, "ا")],
    (DAGGER_ALEF, "ا"),
)

# Folded letters are numbered from 1, so that twelve of them pack into one integer: a *key*.
FOLDED_LETTERS = "ءابتثجحخدذرزسشصضطظعغفقكلمنهوي"
LETTER_BITS, VARIANT_BITS, MAX_KEY_LETTERS = 5, 2, 12
STRANGE_LETTER = len(FOLDED_LETTERS) + 1
# Each folded letter's variants, in the order in which they are numbered from 1.
VARIANTS = {"ا": "أإآ", "ه": "ة", "ي": "ى"}
_FOLDS = str.maketrans("أإآةىؤئ", "اااهيءء")
_ALPHABET = {*range(HAMZA, ord("غ") + 1), *range(ord("ف"), YEH + 1)}
_SILENT = "ۥۦ" + ROMANISED_MARKS
_MARKS = re.compile("[\u0640\u064b-\u065f\u0670]")


def fold(word: str) -> str:
    """Fold a normalised word."""
    return word.translate(_FOLDS)


def unvowelled(word: str) -> str:
    """Strip the marks from a word of the lexicon."""
    return _MARKS.sub("", word).replace("ٱ", "ا")


def _letter_tables() -> tuple[Array, Array, Array]:
    letters = [chr(point) for point in range(HAMZA, YEH + 1)]
    variants = [VARIANTS.get(fold(letter), "").find(letter) + 1 for letter in letters]
    codes = [FOLDED_LETTERS.find(fold(letter)) + 1 or STRANGE_LETTER for letter in letters]
    return np.array([ord(fold(letter)) for letter in letters]), np.array(codes), np.array(variants)


# For each letter from ء to ي: its folded code point, its number in a key, and its variant.
FOLDED, CODE, VARIANT = _letter_tables()


def key_of(word: str) -> int:
    """Pack a word's folded letters, the first in the lowest bits."""
    return sum(int(CODE[ord(letter) - HAMZA]) << LETTER_BITS * i for i, letter in enumerate(word))


def keys_of(words: Sequence[str]) -> tuple[Array, Array]:
    """Return the words' keys and, packed likewise, their letters' variants."""
    points = np.array(words, f"U{MAX_KEY_LETTERS}").view(np.uint32).reshape(-1, MAX_KEY_LETTERS)
    keys, variants = np.zeros((2, len(words)), np.int64)
    codes, marks = np.pad(CODE, (HAMZA, 0)), np.pad(VARIANT, (HAMZA, 0))
    for i in range(MAX_KEY_LETTERS):
        keys |= codes[points[:, i]] << LETTER_BITS * i
        variants |= marks[points[:, i]] << VARIANT_BITS * i
    return keys, variants


def _base_letter(letter: str) -> str:
    base, _, addition = unicodedata.name(letter, "").partition(" WITH ")
    if addition and base.startswith("ARABIC LETTER") and ord(letter) not in _ALPHABET:
        with contextlib.suppress(KeyError):
            return unicodedata.lookup(base).translate(LOOK_ALIKES)
    return letter


def normalise_character(character: str) -> tuple[int, str]:
    """Return a character's class and what it contributes to a normalised word."""
    if character.isspace() and character not in SENTENCE_ENDS:
        return SPACE, ""
    compatible = unicodedata.normalize("NFKC", character).lstrip(" ").translate(LOOK_ALIKES)
    category = unicodedata.category(character)
    is_arabic = unicodedata.name(compatible[:1] or " ", "").startswith("ARABIC")
    if is_arabic and compatible.lstrip("ـ")[:1] in {MADDA_ABOVE, HAMZA_ABOVE, HAMZA_BELOW, DAGGER_ALEF}:
        return MARK, compatible.lstrip("ـ")
    if category in ("Mn", "Me", "Cf") or (is_arabic and not _MARKS.sub("", compatible)) or character in _SILENT:
        return MARK, "".join(mark for mark in compatible if mark in "\u064e\u064f\u0650ي")
    if category == "Nd":
        return DIGIT, str(unicodedata.digit(character))
    # Ligatures of whole phrases, such as ﷺ, are honorific signs rather than words.
    if category[0] not in "LNM" or " " in compatible:
        return SENTENCE_END if character in SENTENCE_ENDS else PUNCTUATION, JOINERS.get(
            character, character * (character in SIGNS)
        )
    if is_arabic:
        return ARABIC, "".join(map(_base_letter, compatible))
    if compatible.isascii() and compatible.isdigit():
        return DIGIT, compatible
    plain = unicodedata.normalize("NFKD", compatible.casefold())
    return FOREIGN, unicodedata.normalize("NFC", "".join(c for c in plain if unicodedata.category(c) != "Mn"))
