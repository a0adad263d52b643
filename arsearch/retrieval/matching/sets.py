"""Intersect and unite posting lists. A set of documents is an increasing array (int64), or a mask."""

import threading

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, Row, expect, helper, kernel, mode
from arsearch.compute.strings import ABSENT
from arsearch.indexing.postings import Postings, blocks_of, find_all, offset_in, seek, within
from arsearch.retrieval.matching.lists import BATCH, SEEK_COST, Lists, Places, postings_of
from arsearch.retrieval.query.plan import CLAUSES, NEEDS, Plan

ALL_DOCUMENTS = -1


class _Local(threading.local):
    documents, flags = np.empty(0, np.int64), np.empty(0, bool)


_local = _Local()


def intersection(lists: Lists, plan: Plan, places: Places, conjunction: int, among: Array | None = None) -> Array:
    """Return the documents that meet a conjunction's needs, in an array that serves until this thread's next call.

    The rarest need gives the candidates, and the others are searched for those unless they are nearly as rare.
    """
    documents = _local.documents
    if len(documents) < 2 * lists.documents:
        _local.flags = np.zeros(lists.documents, bool)
        documents = _local.documents = np.empty(2 * lists.documents, np.int64)
    if among is not None:
        documents[: len(among)] = among
    if not mode.compiled:
        expect(int(plan.clauses["df"][: plan.sizes[CLAUSES]].sum()) * 2e-6)
    count = ALL_DOCUMENTS if among is None else len(among)
    return documents[: _intersect(lists, plan, places, conjunction, documents, count, _local.flags)]


def union(lists: Lists, plan: Plan, places: Places, units: int, only_loose: bool) -> Array:
    """Flag the documents in any list that ranks: a computed one, or a stored one whose unit has a bit in `units`."""
    mask = np.zeros(lists.documents, bool)
    if not mode.compiled:
        expect(int(plan.clauses["df"][: plan.sizes[CLAUSES]].sum()) * 1e-6)
    _flag(lists, plan, places, units, only_loose, mask)
    return mask


@kernel
def _intersect(
    lists: Lists, plan: Plan, places: Places, conjunction: int, documents: Array, count: int, flags: Array
) -> int:
    own = places.lists[lists.part]
    for number in range(plan.sizes[NEEDS]):
        plan.needs[number].is_met = plan.needs[number].conjunction != conjunction
    while count:
        rarest = _rarest_need(plan, own)
        if rarest == ABSENT:
            break
        need = plan.needs[rarest]
        need.is_met = True
        if count == ALL_DOCUMENTS:
            count = _list_documents(lists, plan, own, need, documents)
        else:
            count = _keep_listed(lists, plan, places, need, documents[:count], flags)
    if count == ALL_DOCUMENTS:
        count = lists.documents
        for document in range(count):
            documents[document] = document
    return count


@helper
def _rarest_need(plan: Plan, places: Array) -> int:
    rarest, least = ABSENT, 0
    for number in range(plan.sizes[NEEDS]):
        need, size = plan.needs[number], 0
        if not need.is_met:
            for choice in range(need.first_choice, need.end_choice):
                clause = plan.choices[choice].clause
                size += 0 if clause == ABSENT else places[clause].end - places[clause].begin
            if rarest == ABSENT or size < least:
                rarest, least = number, size
    return rarest


@helper
def _list_documents(lists: Lists, plan: Plan, places: Array, need: Row, documents: Array) -> int:
    """Write the documents of a need's lists. Each list after the first is read into the upper half, and merged."""
    count = 0
    for choice in range(need.first_choice, need.end_choice):
        clause = plan.choices[choice].clause
        if clause != ABSENT and places[clause].end > places[clause].begin:
            own = documents[lists.documents if count else 0 :]
            size = _read(postings_of(lists, plan.clauses[clause]), places[clause], own)
            count = _merge(documents, count, own[:size]) if count else size
    return count


@helper
def _read(postings: Postings, place: Row, documents: Array) -> int:
    count = 0
    for block in blocks_of(place.begin, place.end):
        layout, first = postings.layouts[block], postings.firsts[block] - place.origin
        for i in within(block, place.begin, place.end):
            documents[count & NON_NEGATIVE] = first + offset_in(postings.data, layout, i)
            count += 1
    return count


@helper
def _merge(documents: Array, count: int, others: Array) -> int:
    """Add the others to `documents[:count]`: first drop those that it has, and then merge from the end."""
    new = at = 0
    for document in others:
        while at < count and documents[at] < document:
            at += 1
        others[new] = document
        new += at == count or documents[at] != document
    at = count
    for other in range(new - 1, -1, -1):
        while at and documents[at - 1] > others[other]:
            documents[at + other] = documents[at - 1]
            at -= 1
        documents[at + other] = others[other]
    return count + new


@helper
def _keep_listed(lists: Lists, plan: Plan, places: Places, need: Row, documents: Array, flags: Array) -> int:
    for document in documents:
        flags[document & NON_NEGATIVE] = False
    for choice in range(need.first_choice, need.end_choice):
        clause = plan.choices[choice].clause
        if clause != ABSENT:
            postings, place = postings_of(lists, plan.clauses[clause]), places.lists[lists.part][clause]
            if place.end - place.begin < SEEK_COST * len(documents):
                _flag_list(postings, place, flags)
            else:
                _flag_sought(postings, place, documents, places.spare, flags)
    kept = 0
    for document in documents:
        documents[kept & NON_NEGATIVE] = document
        kept += flags[document & NON_NEGATIVE]
    return kept


@helper
def _flag_sought(postings: Postings, place: Row, documents: Array, found: Array, flags: Array) -> None:
    for start in range(0, len(documents), BATCH):
        batch, begin, end = documents[start : start + BATCH], place.begin, place.end
        if len(documents) > BATCH:
            begin = seek(postings, place.origin + batch[0], begin - 1)
            end = seek(postings, place.origin + batch[-1] + 1, begin - 1)
        if begin < end:
            find_all(postings, place.origin, begin, end, batch, found)
            for i in range(len(batch)):
                flags[batch[i] & NON_NEGATIVE] |= found[i] != ABSENT


@helper
def _flag_list(postings: Postings, place: Row, flags: Array) -> None:
    origin, begin, end = place.origin, place.begin, place.end
    for block in blocks_of(begin, end):
        layout, first = postings.layouts[block], postings.firsts[block] - origin
        for i in within(block, begin, end):
            flags[(first + offset_in(postings.data, layout, i)) & NON_NEGATIVE] = True


@kernel
def _flag(lists: Lists, plan: Plan, places: Places, units: int, only_loose: bool, mask: Array) -> None:
    for number in range(plan.sizes[CLAUSES]):
        clause = plan.clauses[number]
        is_wanted = (clause.first == ABSENT or (units >> clause.unit) & 1) and (clause.is_loose or not only_loose)
        if is_wanted and clause.count > 0 and clause.df > 0:
            _flag_list(postings_of(lists, clause), places.lists[lists.part][number], mask)
