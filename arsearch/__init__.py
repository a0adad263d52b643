"""An Arabic search engine that indexes words, roots, noun phrases and keyphrases.

Each name is imported on first use, so importing the package loads and compiles nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

from arsearch.errors import (
    ArsearchError,
    ClusterError,
    DamagedIndexError,
    IncompatibleIndexError,
    InputError,
    LockedIndexError,
    MissingExtraError,
    MissingIndexError,
    StorageError,
)

if TYPE_CHECKING:
    from arsearch.analysis.tokens import Token, analyze, noun_phrases
    from arsearch.documents import Document
    from arsearch.evaluation.running import benchmark
    from arsearch.index import Index, build_index, open_index
    from arsearch.keyphrases.extraction import Keyphrase, extract_keyphrases, extract_keyphrases_many
    from arsearch.maintenance import check_index, export_documents, index_files, rebuild_index
    from arsearch.retrieval.query.parser import parse_query
    from arsearch.retrieval.query.tree import Query
    from arsearch.retrieval.results.explain import explain
    from arsearch.retrieval.results.hits import Hit, Hits
    from arsearch.sources import ReadOptions

_MODULES = {
    "analysis.tokens": ("Token", "analyze", "noun_phrases"),
    "documents": ("Document",),
    "evaluation.running": ("benchmark",),
    "index": ("Index", "build_index", "open_index"),
    "keyphrases.extraction": ("Keyphrase", "extract_keyphrases", "extract_keyphrases_many"),
    "maintenance": ("check_index", "export_documents", "index_files", "rebuild_index"),
    "retrieval.results.explain": ("explain",),
    "retrieval.results.hits": ("Hit", "Hits"),
    "retrieval.query.parser": ("parse_query",),
    "retrieval.query.tree": ("Query",),
    "sources": ("ReadOptions",),
}

__version__ = "0.1.0"
__all__ = [
    "ArsearchError", "ClusterError", "DamagedIndexError", "Document", "Hit", "Hits", "IncompatibleIndexError",
    "Index", "InputError", "Keyphrase", "LockedIndexError", "MissingExtraError", "MissingIndexError", "Query",
    "ReadOptions", "StorageError", "Token", "analyze", "benchmark", "build_index", "check_index", "explain",
    "export_documents", "extract_keyphrases", "extract_keyphrases_many", "index_files", "noun_phrases",
    "open_index", "parse_query", "rebuild_index",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"arsearch.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'arsearch' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
