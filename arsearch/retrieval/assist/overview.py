"""What a visitor needs to know of a collection: which fields to show and narrow by, and queries that find something."""

import statistics
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arsearch.indexing.schema.columns import Column
from arsearch.indexing.schema.fields import PARENT, TITLE
from arsearch.indexing.schema.values import Kind
from arsearch.retrieval.assist.books import PLACE_FIELDS, book_of
from arsearch.retrieval.fields import Field
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.query.words import words_of
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.hits import Hit
from arsearch.retrieval.searcher import Searcher

SAMPLE_DOCUMENTS, SAMPLE_VALUES = 60, 50
MAX_SHOWN, MAX_FACETS, MAX_RANGES, MAX_EXAMPLES = 5, 5, 3, 6
MAX_LABEL_CHARACTERS = 80
MIN_USES_OF_A_VALUE = 1.2  # On average. A field whose values hardly recur narrows nothing.


class Overview(NamedTuple):
    shown: list[str]  # The fields that tell hits apart.
    facets: list[str]
    ranges: list[str]  # Dates and numbers.
    sorts: list[str]
    group: str | None  # The field that gathers pages and passages under their books.
    examples: list[str]


def overview(searcher: Searcher) -> Overview:
    return searcher.engine.derived(_overview, searcher)


def _overview(engine: Engine, searcher: Searcher) -> Overview:
    own = [field for field in engine.fields.all if not field.is_role and field.name not in PLACE_FIELDS]
    own.sort(key=lambda field: -field.documents)
    sample = list(_sample(searcher.request(parse_query("*"), searcher.by_lemma())))
    columns = {field: column for field in own if (column := _largest_column(engine, field))}
    labels = [field for field, column in columns.items() if field.kinds[0] != Kind.CODE and _is_short(column)]
    ranges = [field.name for field in labels if field.kinds[0] <= Kind.DATE][:MAX_RANGES]
    facets = [field.name for field in labels if field.kinds[0] > Kind.DATE and _recurs(columns[field])][:MAX_FACETS]
    has_titles = any(field.is_role and field.name == TITLE for field in engine.fields.all)
    pieces = _sample(searcher.request(parse_query(f"{PARENT}:*"), searcher.by_lemma()))
    return Overview(
        shown=_as_in_records([field.name for field in labels[:MAX_SHOWN]], sample),
        facets=_as_in_records(facets, sample),
        ranges=ranges,
        sorts=ranges + [TITLE] * has_titles,
        group=PARENT if any(book_of(hit.id, hit.metadata) for hit in pieces) else None,
        examples=_examples(searcher, sample),
    )


def _as_in_records(names: list[str], sample: list[Hit]) -> list[str]:
    """Put fields in the order that their owner gave them, which the fullest record shows best."""
    given = max((list(hit.metadata) for hit in sample), key=len, default=[])
    return sorted(names, key=lambda name: given.index(name) if name in given else len(given))


def _largest_column(engine: Engine, field: Field) -> Column | None:
    columns = filter(None, map(field.column, engine.segments))
    return max(columns, key=lambda column: len(column.codes), default=None)


def _is_short(column: Column) -> bool:
    lengths = [len(column.value(code).text) for code in column.codes[_spread(len(column.codes), SAMPLE_VALUES)]]
    return bool(lengths) and statistics.median(lengths) <= MAX_LABEL_CHARACTERS


def _recurs(column: Column) -> bool:
    return 1 < len(column.kinds) <= len(column.codes) / MIN_USES_OF_A_VALUE


def _spread(size: int, count: int) -> list[int]:
    places: list[int] = np.linspace(0, size - 1, min(size, count), dtype=np.int64).tolist()
    return places


def _sample(request: Request) -> Iterator[Hit]:
    """Yield matches from all over the index."""
    for start, own in zip(request.engine.starts, request.matches, strict=False):
        share = -(-SAMPLE_DOCUMENTS * len(own) // max(request.total, 1))
        yield from (Hit(request, 0, 0.0, start + own.item(at)) for at in _spread(len(own), share))


def _examples(searcher: Searcher, sample: list[Hit]) -> list[str]:
    """The sample's keyphrases that the most documents have, the phrases first; without keyphrases, its words."""
    offered = {phrase for hit in sample for phrase in hit.keyphrases[:2]}
    offered = offered or {word for hit in sample for word in (hit.title or hit.snippet).split()[:2]}
    counts: Counter[str] = Counter()
    for text in sorted(offered):
        if text.replace(" ", "").isalpha() and not any(word.is_stop for word in words_of(text)):
            counts[text] = searcher.request(parse_query(f'"{text}"'), searcher.by_lemma()).total
    examples, used = list[str](), set[str]()
    for text in sorted(+counts, key=lambda text: (" " not in text, -counts[text])):
        if used.isdisjoint(lemmas := [word.term for word in words_of(text)]):
            examples.append(text)
            used.update(lemmas)
    return examples[:MAX_EXAMPLES]
