"""The keyphrase methods. Each is a frozen dataclass whose fields are its options."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from arsearch.errors import InputError
from arsearch.keyphrases.candidates import Keyphrase
from arsearch.keyphrases.methods.default import Learned
from arsearch.keyphrases.methods.kpminer import KPMiner
from arsearch.keyphrases.methods.patterns import Hybrid, PatternTfIdf, Word2Vec
from arsearch.keyphrases.methods.som import SelfOrganisingMap
from arsearch.keyphrases.methods.textrank import TextRank
from arsearch.keyphrases.words import Fields

DEFAULT_METHOD = "learned"
METHODS: dict[str, type[Any]] = {
    DEFAULT_METHOD: Learned,
    "textrank": TextRank,
    "som": SelfOrganisingMap,
    "pattern-tfidf": PatternTfIdf,
    "word2vec": Word2Vec,
    "hybrid": Hybrid,
    "kpminer": KPMiner,
}
OPTIONS = {name: [field.name for field in dataclasses.fields(method)] for name, method in METHODS.items()}


class Method(Protocol):
    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        """Yield at most k keyphrases for each document, best first."""


def configured(name: str, options: dict[str, Any]) -> Method:
    """Return the named method with its options checked."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"unknown keyphrase method {name!r}: choose from {', '.join(METHODS)}")
    for option in options:
        if option not in OPTIONS[name]:
            raise InputError(f"{name} has no option {option!r}: it has {', '.join(OPTIONS[name]) or 'none'}")
    return METHODS[name](**options)
