"""Read a CoNLL-U treebank as written words, with their clitics joined on again."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arsearch.analysis.alphabet import fold, unvowelled
from arsearch.analysis.grammar import ADJ, ENCLITICS, NOUN, OTHER, PROPN, VERB
from arsearch.errors import InputError
from arsearch.sources import read_text

ARABIC_WORD = re.compile("[ء-ي]+")
PROCLITIC_LETTERS = frozenset("وفبكلس")
CLASSES = {"NOUN": NOUN, "PROPN": PROPN, "ADJ": ADJ, "VERB": VERB, "AUX": VERB}


class Word(NamedTuple):
    """A written word. The proclitics leave out the article, which treebanks do not split off."""

    text: str
    proclitics: str
    has_article: bool
    enclitic: str
    lemma: str  # Folded.
    word_class: int | None  # None for an adverb, which in Arabic is an accusative noun or adjective.


class _Row(NamedTuple):
    form: str
    lemma: str
    pos: str
    tag: str
    joins_next: bool


def read_treebank(path: Path) -> list[list[Word]]:
    """Return the sentences, without diacritics."""
    sentences, rows, joined_until = list[list[Word]](), list[_Row](), 0
    for number, line in enumerate([*read_text(path).splitlines(), ""], 1):
        fields = line.split("\t")
        if not line.strip():
            sentences += [list(_words(rows))] if rows else []
            rows, joined_until = [], 0
        elif line.startswith("#"):
            continue
        elif len(fields) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", fields[0]):
            raise InputError(f"{path}:{number}: expected the ten columns of CoNLL-U")
        elif "-" in fields[0]:
            joined_until = int(fields[0].partition("-")[2])
        elif "." not in fields[0]:
            joins_next = "SpaceAfter=No" in fields[9] or int(fields[0]) < joined_until
            rows.append(_Row(unvowelled(fields[1]), unvowelled(fields[2]), fields[3], fields[4], joins_next))
    if not sentences:
        raise InputError(f"{path}: no sentences")
    return sentences


def _words(rows: list[_Row]) -> Iterator[Word]:
    parts: list[_Row] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        parts.append(row)
        if not (row.joins_next and following and ARABIC_WORD.fullmatch(row.form + following.form)):
            yield _join(parts)
            parts = []


def _join(parts: list[_Row]) -> Word:
    text, proclitics = "".join(part.form for part in parts), ""
    while len(parts) > 1 and parts[0].form in PROCLITIC_LETTERS:
        proclitics, parts = proclitics + parts[0].form, parts[1:]
    host, enclitic = parts[0], parts[-1].form if len(parts) > 1 and parts[-1].form in ENCLITICS else ""
    lemma = fold(host.lemma)
    form = "ا" + host.form if proclitics.endswith("ل") and host.form.startswith("ل") else host.form
    has_article = form.startswith("ال") and not lemma.startswith(fold(form[:3])) and form != "ا" + host.lemma
    # The Penn tag keeps a common noun inside a name, as in الأمم المتحدة, a noun.
    word_class = NOUN if host.pos == "PROPN" and host.tag == "NN" else CLASSES.get(host.pos, OTHER)
    return Word(text, proclitics, has_article, enclitic, lemma, None if host.pos == "ADV" else word_class)
