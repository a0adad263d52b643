"""Documents with gold keys, and the form in which a keyphrase is compared with a key."""

import re
from dataclasses import dataclass
from pathlib import Path

from arsearch.errors import InputError

# The comparison is a fixed yardstick: it shares nothing with the analyser whose output it judges.
_IGNORED = re.compile("[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u200b-\u200f\u202a-\u202e\ufeff]")
_FOLDS = tuple(zip("أإآٱىة", "اااايه", strict=True))
# It repeats so that ألعاب, whose first letters look like an article, still equals الألعاب.
_ARTICLES = re.compile(r"(?<!\S)(?:[وف]?(?:[بك]?ال|لل)(?=\S\S))+")


@dataclass(frozen=True)
class GoldDocument:
    id: str
    title: str
    text: str
    keys: tuple[str, ...]


def comparable(phrase: str) -> str:
    """Fold a phrase's spelling and drop its articles, with the clitics before them."""
    for letter, folded in _FOLDS:
        phrase = phrase.replace(letter, folded)
    return " ".join(_ARTICLES.sub("", _IGNORED.sub("", phrase)).split())


def read_gold(path: Path) -> list[GoldDocument]:
    """Read records that each have a list of strings named `keyphrases`."""
    from arsearch.sources import find_files, read_documents

    documents, listing = [], find_files([path])
    for problem in listing.problems:
        raise InputError(problem)
    for file in listing.files:
        for line, document in read_documents(file):
            keys = document.metadata.get("keyphrases")
            if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
                raise InputError(f'{file.path}:{line}: expected "keyphrases", a list of strings')
            documents.append(GoldDocument(document.id, document.title, document.text, tuple(keys)))
    if not any(comparable(key) for document in documents for key in document.keys):
        raise InputError(f"{path}: no document has a gold key")
    return documents
