"""Related hits: those that share only a root, or some words of several, with a query."""

from typing import NamedTuple

import numpy as np

from arsearch.retrieval.query.tree import Query
from arsearch.retrieval.results.groups import Groups
from arsearch.retrieval.results.hits import Hit, Hits
from arsearch.retrieval.searcher import Options, Searcher


class Related(NamedTuple):
    hits: list[Hit]
    total: int


def related(searcher: Searcher, query: Query, full: Hits, options: Options, k: int, offset: int) -> Related:
    """Return a page of the hits that `match="any"` adds to the full matches, best first.

    A group that has a full match is not related as well.
    """
    prepared, count = full.request.prepared, full.total
    loose = searcher.search(query, count + offset + k, 0, prepared, options._replace(match="any", sort=None))
    if loose.total <= count:
        return Related([], 0)
    starts, matches = searcher.engine.starts, full.request.matches
    numbers = np.concatenate([start + own for start, own in zip(starts, matches, strict=False)])
    is_full = np.isin([hit.number for hit in loose], numbers).tolist()
    others = [hit for hit, own in zip(loose, is_full, strict=True) if not own]
    if options.group:
        # A hit that is alone in its group has no full match beside it.
        groups = Groups(full.request, options.group)
        others = [hit for hit in others if hit.group_size == 1 or not groups.size(hit.number)]
    others = others[offset : offset + k]
    for rank, hit in enumerate(others, count + offset + 1):
        hit.rank = rank
    return Related(others, loose.total - count)
