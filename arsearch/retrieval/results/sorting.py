"""Collect the first matches in the order of some fields. Equal values are ordered by score."""

from collections.abc import Sequence

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.retrieval.ranking.engine import Ranked
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.ordering import Order, order_of

Sort = str | Sequence[str]


def parse_sort(sort: Sort) -> list[tuple[str, bool]]:
    """Read `-year`, `author,-year` or a list of such names, into names and whether they descend."""
    names = sort.split(",") if isinstance(sort, str) else sort
    if not isinstance(names, Sequence) or not all(isinstance(name, str) and name.strip(" +-") for name in names):
        raise InputError(f'sort must name a field, as "year" or "-year" does, and is {sort!r}')
    return [(name.strip().lstrip("+-"), name.strip().startswith("-")) for name in names]


def first_by(request: Request, sort: Sequence[tuple[str, bool]], k: int) -> Ranked:
    fields = [(request.field(name), is_descending) for name, is_descending in sort]
    orders = [order_of(request.engine, field, is_descending) for field, is_descending in fields if field]
    if not orders or not request.engine.parts:
        return request.best(k)
    if request.matcher.is_sparse:
        return _first(request, request.matches, orders, k)
    documents = [order.leading(request.matcher.flags(part), k) for part, order in enumerate(orders[0])]
    return _first(request, documents, orders, k)


def _first(request: Request, documents: list[Array], orders: list[list[Order]], k: int) -> Ranked:
    """Only the documents that have the k-th value compete by the next field, or by score. Those before it are few."""
    engine = request.engine
    if not orders or not any(map(len, documents)):
        return engine.rank_among(request.prepared.scoring, request.located, documents, k)
    values = [order.numbers.take(own) for order, own in zip(orders[0], documents, strict=True)]
    least = np.concatenate([np.partition(own, k - 1)[:k] if len(own) > k else own for own in values])
    least.sort()
    cut = least[min(k, len(least)) - 1]
    scores, ranked = list[float](), list[int]()
    if least[0] < cut:
        before = [own.compress(value < cut) for own, value in zip(documents, values, strict=True)]
        scores, ranked = engine.rank_among(request.prepared.scoring, request.located, before, k)
        keys = [[order[part].numbers.item(number) for order in orders] for part, number in map(engine.locate, ranked)]
        places = sorted(range(len(ranked)), key=keys.__getitem__)
        scores, ranked = [scores[place] for place in places], [ranked[place] for place in places]
    tied = [own.compress(value == cut) for own, value in zip(documents, values, strict=True)]
    more_scores, more = _first(request, tied, orders[1:], k - len(ranked))
    return scores + more_scores, ranked + more
