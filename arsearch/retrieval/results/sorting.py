"""Collect the first matches in the order of some fields. Equal values are ordered by score."""

import functools
from collections.abc import Callable, Sequence

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.retrieval.matching.matcher import Matcher
from arsearch.retrieval.ranking.engine import Engine, Ranked
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.ordering import Leading, Order, order_of

type Sort = str | Sequence[str]


def parse_sort(sort: Sort) -> list[tuple[str, bool]]:
    """Read `-year`, `author,-year` or a list of such names, into names and whether they descend."""
    names = sort.split(",") if isinstance(sort, str) else sort
    if not isinstance(names, Sequence) or not all(isinstance(name, str) and name.strip(" +-") for name in names):
        raise InputError(f'sort must name a field, as "year" or "-year" does, and is {sort!r}')
    return [(name.strip().lstrip("+-"), name.strip().startswith("-")) for name in names]


_parsed = functools.lru_cache(64)(parse_sort)


def first_by(request: Request, matcher: Matcher, sort: Sort, k: int) -> Ranked:
    engine, fields = request.engine, _parsed(sort) if type(sort) is str else parse_sort(sort)
    orders = [order_of(engine, field, descends) for name, descends in fields if (field := request.field(name))]
    if not orders or not engine.parts:
        return request.best(k, matcher)
    leading = [order.leading(matcher.matched(part), k) for part, order in enumerate(orders[0])]
    rank = functools.partial(engine.rank_among, request.prepared.scoring, matcher.located)
    return _first(engine, rank, leading, orders, k)


def _first(
    engine: Engine,
    rank: Callable[[list[Array], int], Ranked],
    leading: list[Leading],
    orders: list[list[Order]],
    k: int,
) -> Ranked:
    """Only the documents that have the k-th value compete by the next field, or by score. Those before it are few."""
    least = sorted([number for _, numbers in leading for number in numbers[:k].tolist()])[:k]
    scores: list[float] = []
    ranked: list[int] = []
    if not least:
        return scores, ranked
    starts = [0] * len(leading)
    if least[0] < least[-1]:
        starts = [int(numbers.searchsorted(least[-1])) for _, numbers in leading]
        scores, ranked = rank([own.documents[:start] for own, start in zip(leading, starts, strict=True)], k)
        keys = [[order[part].numbers.item(number) for order in orders] for part, number in map(engine.locate, ranked)]
        places = sorted(range(len(ranked)), key=keys.__getitem__)
        scores, ranked, k = [scores[place] for place in places], [ranked[place] for place in places], k - len(ranked)
    tied = [
        documents[start : numbers.searchsorted(least[-1], "right")]
        for (documents, numbers), start in zip(leading, starts, strict=True)
    ]
    if orders[1:]:
        more = _first(
            engine,
            rank,
            [order.leading_among(own, k) for order, own in zip(orders[1], tied, strict=True)],
            orders[1:],
            k,
        )
    else:
        more = rank(tied, k)
    return scores + more[0], ranked + more[1]
