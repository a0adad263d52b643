"""Intersect and unite posting lists. A set of documents is an array (int64), or a mask."""

import numpy as np

from arsearch.compute.kernels import Array, Row, expect, helper, kernel, mode
from arsearch.compute.strings import ABSENT
from arsearch.indexing.postings import BLOCK, blocks_of, prefetch_list, read_documents, within
from arsearch.retrieval.matching.lists import Lists, Places, find_all, is_sought, postings_of
from arsearch.retrieval.matching.scratch import BATCH, Scratch, scratch_for
from arsearch.retrieval.query.plan import CLAUSES, NEEDS, Plan

ALL_DOCUMENTS = -1
FLAGGING_SPEED = 3  # To flag a list's documents is so many times quicker than to read it for scores.


def intersection(lists: Lists, plan: Plan, places: Places, conjunction: int, among: Array | None = None) -> Array:
    """Return the documents that meet a conjunction's needs: in the order of those given, or else in any.

    The rarest need gives the candidates, and the others are searched for those unless they are nearly as rare.
    """
    scratch, count = scratch_for(lists.documents), ALL_DOCUMENTS
    if among is not None:
        scratch.listed[: (count := len(among))] = among
    if not mode.compiled:
        expect(int(plan.clauses["df"][: plan.sizes[CLAUSES]].sum()) * 2e-6)
    return scratch.listed[: _intersect(lists, plan, places, conjunction, count, scratch)].copy()


def union(lists: Lists, plan: Plan, places: Places, units: int, only_loose: bool) -> Array:
    """Flag the documents in any list that ranks: a computed one, or a stored one whose unit has a bit in `units`."""
    mask = np.zeros(lists.documents + BLOCK, bool)
    if not mode.compiled:
        expect(int(plan.clauses["df"][: plan.sizes[CLAUSES]].sum()) * 1e-6)
    _flag(lists, plan, places, units, only_loose, mask, scratch_for(0).lanes)
    return mask[:-BLOCK]


@kernel
def _intersect(lists: Lists, plan: Plan, places: Places, conjunction: int, count: int, scratch: Scratch) -> int:
    own, left, runs = places.lists[lists.part], 0, 1
    for number in range(plan.sizes[NEEDS]):
        plan.needs[number].is_met = plan.needs[number].conjunction != conjunction
        left += plan.needs[number].conjunction == conjunction
    while count and left:
        need = plan.needs[_rarest_need(plan, own)]
        need.is_met, left = True, left - 1
        choices = plan.choices[need.first_choice : need.end_choice]
        if count == ALL_DOCUMENTS:
            count, runs = _list_documents(lists, own, choices, scratch)
        else:
            count = _keep_listed(lists, own, choices, scratch.listed[:count], scratch)
    if count == ALL_DOCUMENTS:
        count = lists.documents
        for document in range(count):
            scratch.listed[document] = document
    return _keep_distinct(scratch.listed[:count], scratch.flags) if runs > 1 else count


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
def _list_documents(lists: Lists, places: Array, choices: Array, scratch: Scratch) -> tuple[int, int]:
    """Write the documents of a need's lists; return their number, and that of the runs, which may share some."""
    count = runs = 0
    for number in range(len(choices)):
        clause = choices[number].clause
        if clause != ABSENT and places[clause].end > places[clause].begin:
            count = _keep_distinct(scratch.listed[:count], scratch.flags) if count > lists.documents else count
            count += list_documents(lists, places[clause], scratch.lanes, scratch.listed[count:])
            runs += 1
    return count, runs


@helper
def list_documents(lists: Lists, place: Row, lanes: Array, documents: Array) -> int:
    """Write a list's documents; return their number."""
    postings, count = postings_of(lists, place), 0
    prefetch_list(postings, place.begin, place.end)
    for block in blocks_of(place.begin, place.end):
        read_documents(postings, block, place.origin, lists.documents, lanes)
        for i in within(block, place.begin, place.end):
            documents[count] = lanes[i]
            count += 1
    return count


@helper
def _keep_listed(lists: Lists, places: Array, choices: Array, documents: Array, scratch: Scratch) -> int:
    flags = scratch.flags
    for document in documents:
        flags[document] = False
    for number in range(len(choices)):
        clause = choices[number].clause
        if clause != ABSENT and is_sought(places[clause], FLAGGING_SPEED * len(documents)):
            for start in range(0, len(documents), BATCH):
                batch = documents[start : start + BATCH]
                find_all(lists, places[clause : clause + 1], batch, scratch.found)
                for i in range(len(batch)):
                    flags[batch[i]] |= scratch.found[i] != ABSENT
        elif clause != ABSENT and places[clause].end > places[clause].begin:
            _flag_list(lists, places[clause], scratch.lanes, flags)
    return keep_flagged(documents, flags)


@helper
def keep_flagged(documents: Array, flags: Array) -> int:
    """Move the flagged documents to the front; return their number."""
    kept = 0
    for document in documents:
        documents[kept] = document
        kept += flags[document]
    return kept


@helper
def _keep_distinct(documents: Array, flags: Array) -> int:
    kept = 0
    for document in documents:
        flags[document] = True
    for document in documents:
        documents[kept] = document
        kept += flags[document]
        flags[document] = False
    return kept


@helper
def _flag_list(lists: Lists, place: Row, lanes: Array, flags: Array) -> None:
    postings, origin = postings_of(lists, place), place.origin
    prefetch_list(postings, place.begin, place.end)
    for block in blocks_of(place.begin, place.end):
        read_documents(postings, block, origin, lists.documents, lanes)
        for i in range(BLOCK):
            flags[lanes[i]] = True


@kernel
def _flag(lists: Lists, plan: Plan, places: Places, units: int, only_loose: bool, mask: Array, lanes: Array) -> None:
    for number in range(plan.sizes[CLAUSES]):
        clause, place = plan.clauses[number], places.lists[lists.part][number]
        is_wanted = (place.is_computed or (units >> clause.unit) & 1) and (clause.is_loose or not only_loose)
        if is_wanted and clause.count > 0 and place.end > place.begin:
            _flag_list(lists, place, lanes, mask)
