"""Arabic keyboards: what keystrokes on an English layout were meant to type, and which letters are easily confused."""

import itertools
import re

from arsearch.analysis.alphabet import fold

_ROWS = ("qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./")
_SOUND_ALIKE = ("ذزظد", "ضظد", "ثسص", "تطث", "قكغ", "حهخ", "جغ", "اءع", "ءوي", "اهي", "ته")
_STRAY_KEY = re.compile(r"[a-z][;\[\]`]|[;\[\]`',][a-z]", re.IGNORECASE)


def _layout(keys: str, letters: str) -> dict[int, str]:
    """Map keystrokes to letters. A capital that types no letter of its own is taken for its small letter."""
    typed = dict(zip("qwertyuiop[asdfghjkl;" + keys, [*"ضصثقفغعهخحجشسيبلاتنمك", *letters.split()], strict=True))
    return str.maketrans({key.upper(): letter for key, letter in typed.items()} | typed)


LAYOUTS = (
    _layout("`]'zxcvbnm,./HYNGTB?", "ذ د ط ئ ء ؤ ر لا ى ة و ز ظ أ إ آ لأ لإ لآ ؟"),  # Windows and Linux.
    _layout("]zxcvbnmDHCVBNM?", "ة ظ ط ذ د ز ر و ى آ ئ ء أ إ ؤ ؟"),  # macOS.
)


def has_stray_key(text: str) -> bool:
    """Whether Latin letters have punctuation among them, as they do if those keys were meant for ك, ج, د, ذ, ط or و."""
    return text.isascii() and _STRAY_KEY.search(text) is not None


def retyped(keystrokes: str, layout: dict[int, str]) -> str:
    return (keystrokes.lower() if keystrokes.isupper() else keystrokes).translate(layout)  # Caps Lock.


def _confusions() -> frozenset[tuple[str, str]]:
    keys = [pair for row in _ROWS for pair in itertools.pairwise(row)]
    for upper, lower in itertools.pairwise(_ROWS):
        keys += [*zip(upper, lower, strict=False), *zip(upper[1:], lower, strict=False)]
    pairs = keys + [(fold(a.translate(LAYOUTS[0])), fold(b.translate(LAYOUTS[0]))) for a, b in keys]
    pairs += [pair for letters in _SOUND_ALIKE for pair in itertools.combinations(letters, 2)]
    return frozenset(pairs + [(b, a) for a, b in pairs])


# Pairs of folded letters that are neighbours on the usual keyboards, or that sound alike.
CONFUSIONS = _confusions()
