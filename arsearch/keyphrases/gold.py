"""Documents with gold keys, and the form in which a keyphrase is compared with a key."""

import re
from dataclasses import dataclass
from pathlib import Path

from arsearch.analysis.alphabet import fold
from arsearch.errors import InputError
from arsearch.keyphrases.surface import without_marks
from arsearch.sources import find_files, read_documents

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
    return " ".join(_ARTICLES.sub("", fold(without_marks(phrase).replace("ٱ", "ا"))).split())


def read_gold(path: Path) -> list[GoldDocument]:
    """Read records that each have a list of strings named `keyphrases`."""
    documents = []
    for file in find_files([path]).files:
        for line, document in read_documents(file):
            keys = document.metadata.get("keyphrases")
            if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
                raise InputError(f'{file.path}:{line}: expected "keyphrases", a list of strings')
            documents.append(GoldDocument(document.id, document.title, document.text, tuple(keys)))
    if not any(document.keys for document in documents):
        raise InputError(f"{path}: no document has a gold key")
    return documents
