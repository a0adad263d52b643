"""Index any terms with the engine itself, so that they are scored by the very same formulas.

Each distinct term is spelled as an opaque word of Latin letters, which the analyser leaves as it is.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.evaluation.collection import Collection
from arsearch.evaluation.index_ranker import searched_texts
from arsearch.evaluation.systems import System, TermsFunction
from arsearch.evaluation.terms import Verbatim
from arsearch.index import Index, build_index
from arsearch.retrieval.query.tree import MAX_QUERY_CHARACTERS

# With no vowel and no s, a word is no stop word and has no ending to lose.
_OPENING, _DIGITS = "q", "bcdfghjklmnpqrtvwxz"


@dataclass
class Respelled:
    """A collection's documents and queries in other terms, to be searched by `unit`."""

    index: Index
    queries: dict[str, str]
    unit: str


def respell(collection: Collection, system: System, terms_of: TermsFunction, path: Path) -> Respelled:
    spellings: dict[Hashable, str] = {}

    def spelled(text: str, adds_terms: bool) -> str:
        words = []
        for term in _checked(terms_of(text), system) if text else ():
            if isinstance(term, Verbatim):
                words.append(str(term))
            elif term in spellings:
                words.append(spellings[term])
            elif adds_terms:
                words.append(spellings.setdefault(term, _opaque(len(spellings))))
        return " ".join(words)

    unit = system.units if system.own_units else "form"
    documents = (
        Document(name, "\n".join(spelled(text, True) for text in texts))
        for name, texts in searched_texts(collection.index)
    )
    index = build_index(documents, path, units=unit)
    if not (spellings or system.own_units):
        raise InputError(f"the system {system.unit} finds no terms in any document")
    # A term that no document has scores nothing, and is left out so that it cannot be taken for a typo.
    queries = {query: spelled(text, False) for query, text in collection.queries.items()}
    for query, text in queries.items():
        if len(text) > MAX_QUERY_CHARACTERS:
            raise InputError(f"the query {query} has too many terms under {system.unit}: {len(text.split()):,}")
    return Respelled(index, queries, unit)


def _checked(terms: object, system: System) -> list[Hashable]:
    if isinstance(terms, Iterable) and not isinstance(terms, str | bytes):
        terms = list(terms)
        if all(issubclass(kind, Hashable) for kind in set(map(type, terms))):
            return terms
    raise InputError(f"the function {system.units} must return a list of terms, not {terms!r:.100}")


def _opaque(number: int) -> str:
    word = _OPENING
    while True:
        number, digit = divmod(number, len(_DIGITS))
        word += _DIGITS[digit]
        if not number:
            return word
