"""Read Arabic that is written in Latin letters, as in `tarikh al-tabari`.

A romanisation loses much, so a word gives many spellings, each with a cost. Only a collection can choose among them.
"""

import functools
import math
import re
import unicodedata
from importlib.resources import files

import numpy as np

type Choices = dict[str, float]  # Folded Arabic letters, and their cost in nats.
MAX_SPELLINGS, MAX_LETTERS = 600, 24

_LETTERS = r"(?:[a-z2357'`‘’ʿʾʻʼ\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff])+"
# A word, with the proclitics that a hyphen or a space parts from it. The article may take the next letter's sound.
ROMANISED_WORD = re.compile(
    rf"""(?:(?<!\w)|(?<=abd))
    (?P<conjunction>wa[- ]|wa(?=l-))?
    (?P<preposition>(?:bi|li|ka)(?:-|(?=l[- ])))?
    (?P<article>[aeu]l[- ]|['’]?l-|(?<=[bl]i)l\ |[ae](?P<sun>[stdr]h?|[zn])-(?=(?P=sun))|(?<=abd)[aeu]l(?!lah))?
    (?P<host>abd(?=[aeu]l)|{_LETTERS}(?!\w))""",
    re.VERBOSE | re.IGNORECASE,
)
_PREPOSITIONS = {"bi": "ب", "li": "ل", "ka": "ك"}
_APOSTROPHES = str.maketrans(dict.fromkeys("`‘’ʿʾʻʼ", "'"))
_DOUBLED = re.compile(r"([st]h|[dkg]h|[^aeiou'])\1")
# A collection may have the word only with other proclitics, or none.
OTHER_PROCLITIC = 3.0
JOINED_ARTICLE = 1.0  # As in alquran.

# Each letter's share of English text, in thousandths.
_ENGLISH = dict(
    zip(
        "etaoinshrdlcumwfgypbvkjxqz",
        (127, 91, 82, 75, 70, 67, 63, 61, 60, 43, 40, 28, 28, 24, 24, 22, 20, 20, 19, 15, 10, 8, 2, 2, 1, 1),
        strict=True,
    )
)
# Spellings that English has, and romanised Arabic hardly ever.
_ENGLISH_SIGN = re.compile(r"tion|ea|io|oa|ck|wh|^[bfgpst][lrt]|(?:ing|ly|ous|ment|ed|er|[^aeiou]e)$")
PREDICTABILITY, OTHER_CHARACTER, EACH_SIGN = 0.9, 7.0, 3.0


def cost_as_english(text: str) -> float:
    """Return how surprising some characters are as an English word, in nats: what a reading as Arabic must beat."""
    return PREDICTABILITY * sum(
        -math.log(_ENGLISH[letter] / 1000) if letter in _ENGLISH else OTHER_CHARACTER for letter in text.lower()
    ) - EACH_SIGN * len(_ENGLISH_SIGN.findall(text.lower()))


def arabic_spellings(word: re.Match[str]) -> Choices:
    """Return the likeliest folded spellings of a match of ROMANISED_WORD."""
    decomposed = unicodedata.normalize("NFKD", word["host"].lower().translate(_APOSTROPHES))
    host = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    if len(host) > MAX_LETTERS or not re.search("[aeiouy]", host):
        return {}
    spellings = _cheapest([_proclitics(word, bool(word["article"])), *_sounds(host)])
    if not word["article"] and re.match("[ae]l...", host):
        for spelling, cost in _cheapest([_proclitics(word, True), *_sounds(host[2:])]).items():
            spellings[spelling] = min(cost + JOINED_ARTICLE, spellings.get(spelling, math.inf))
    return spellings


def _proclitics(word: re.Match[str], has_article: bool) -> Choices:
    article, preposition = "ال" * has_article, _PREPOSITIONS.get((word["preposition"] or "")[:2].lower(), "")
    written = (preposition + article).replace("لال", "لل")
    others = dict.fromkeys((written, "و" + written, article, "ال", ""), OTHER_PROCLITIC)
    return others | {"و" * bool(word["conjunction"]) + written: 0.0}


def _sounds(host: str) -> list[Choices]:
    """Cut a word into the table's spellings. Arabic writes a doubled consonant once."""
    table, pattern = _table()
    marked = f"^{host}$"
    letters = marked if marked in table else _DOUBLED.sub(r"\1", marked)
    return [table.get(latin, {}) for latin in pattern.findall(letters)]


def _cheapest(sounds: list[Choices]) -> Choices:
    """Return the cheapest ways to take a choice for each sound. Costs only add up, so a beam finds them exactly."""
    spellings, costs = np.array([""]), np.zeros(1)
    for choices in sounds:
        sums = np.add.outer(costs, list(choices.values())).ravel()
        kept = np.argsort(sums, kind="stable")[:MAX_SPELLINGS]
        rows, columns = np.divmod(kept, len(choices) or 1)
        spellings, costs = np.char.add(spellings[rows], np.array(list(choices), str)[columns]), sums[kept]
    return dict(zip(spellings[::-1].tolist(), costs[::-1].tolist(), strict=True))


@functools.cache
def _table() -> tuple[dict[str, Choices], re.Pattern[str]]:
    table = {}
    for line in files("arsearch.analysis").joinpath("data/romanisation.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            latin, arabic = line.split("=")
            choices = {letters: float(cost) for letters, cost in (choice.split(":") for choice in arabic.split())}
            table.update(dict.fromkeys(latin.split(), choices))
    return table, re.compile("|".join([*map(re.escape, sorted(table, key=len, reverse=True)), "[^$^]"]))
