"""Score the analyser against gold words, with each tagger: morphology.py GOLD.tsv

The columns are sentence, word, proclitics (joined by +), lemma and pos (NOUN, PROPN, ADJ, VERB or OTHER).
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from math import comb
from pathlib import Path
from statistics import fmean

import arsearch
from arsearch.analysis.alphabet import unvowelled
from arsearch.analysis.text import TAGGERS

OPEN_CLASSES = ("NOUN", "PROPN", "ADJ", "VERB")
Row = dict[str, str]


def aligned(path: Path, tagger: str) -> Iterator[tuple[Row, arsearch.Token]]:
    """Yield each gold Arabic word with the token that the analyser made of it, in its sentence."""
    sentences = defaultdict(list)
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        sentences[row["sentence"]].append(row)
    for rows in sentences.values():
        text = " ".join(row["word"] for row in rows)
        tokens = {token.start: token for token in arsearch.analyze(text, tagger)}
        for row, word in zip(rows, re.finditer(r"[^ ]+", text), strict=True):
            if re.fullmatch("[ء-ي]{2,}", word[0]):
                yield row, tokens[word.start()]


def pairs_within(groups: Iterable[Hashable]) -> int:
    return sum(comb(size, 2) for size in Counter(groups).values())


def main(path: Path) -> None:
    for tagger in TAGGERS:
        words = list(aligned(path, tagger))
        tags = fmean(row["pos"] == (token.pos if token.pos in OPEN_CLASSES else "OTHER") for row, token in words)
        print(f"word class, {tagger} tagger: {tags:.3f}")
    content = [(row, token) for row, token in words if row["pos"] in OPEN_CLASSES]
    print(f"proclitics: {fmean(row['proclitics'] == '+'.join(token.proclitics) for row, token in content):.3f}")
    lemmas = {row["word"]: (unvowelled(row["lemma"]), token.lemma) for row, token in reversed(content)}.values()
    gold, found = (pairs_within(pair[side] for pair in lemmas) for side in (0, 1))
    print(f"conflation: {2 * pairs_within(lemmas) / (gold + found):.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
