"""Find a plan's posting lists in each segment, and count their live documents."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis.alternatives import DOUBTED, FULL, reads_as_name
from arsearch.compute.kernels import NON_NEGATIVE, Array, Row, expect, helper, kernel, mode
from arsearch.compute.strings import ABSENT, Strings, find, hash_of, prefetch_strings
from arsearch.indexing.channels import FORM, NO_SECOND, list_number
from arsearch.indexing.postings import (
    BLOCK,
    Postings,
    blocks_of,
    concatenate,
    find_all,
    gallop,
    last_posting,
    offset_in,
    prefetch_block,
    within,
)
from arsearch.indexing.snapshot import Part
from arsearch.retrieval.query.plan import CLAUSES, QUERIES, WORDS, Plan, record

# A list is the postings from `begin` up to `end`. A posting's document is its value less `origin`.
PLACE = record("origin begin end")
NO_FLAGS, NO_POSTINGS = np.zeros(0, bool), concatenate([])
# To seek one document in a list costs about as much as to read this many postings.
SEEK_COST = 16
BATCH = 256  # Documents that are sought together.
USUAL_PARTS, USUAL_ROWS = 32, 256
MAX_CORRECTED_WORDS = 24  # A longer query is pasted text, which one wrong word hardly harms.
FEW_WORDS = 6  # A query of no more is likely to quote one document.


class Lists(NamedTuple):
    """A segment's posting lists."""

    part: int  # Its position in the snapshot.
    documents: int  # Deleted ones included.
    keys: Strings
    stored: Postings
    computed: Postings  # For one plan.
    deleted: Array  # int64, increasing
    live: Array  # bool, or empty if none is deleted

    @classmethod
    def of(cls, position: int, part: Part) -> "Lists":
        segment, live = part.segment, part.live if len(part.deleted) else NO_FLAGS
        return cls(position, segment.size, segment.keys, segment.postings, NO_POSTINGS, part.deleted, live)


class Places(NamedTuple):
    """Where a plan's clauses and keys are in each part."""

    lists: Array  # PLACE[parts, clauses]
    keys: Array  # int64, a row as long for each part: each key's number in the segment, or ABSENT
    spare: Array  # int64[BATCH]

    @classmethod
    def new(cls, parts: int, rows: int) -> "Places":
        return cls(np.empty((parts, rows), PLACE), np.empty(parts * rows, np.int64), np.empty(BATCH, np.int64))

    def keys_in(self, part: int) -> Array:
        return self.keys[part * self.lists.shape[1] :]


class _Local(threading.local):
    def __init__(self) -> None:
        self.places = Places.new(USUAL_PARTS, USUAL_ROWS)


_local = _Local()


def locate(parts: Sequence[Lists], plan: Plan, lasts: bool = False) -> tuple[Places, bool]:
    """Find a new plan's lists, and add up their df. Return their places, and whether no document has some plain word.

    Unless they must last, the places serve until this thread's next call.
    """
    rows = max(plan.sizes.item(CLAUSES), plan.keys.size.item())
    if not mode.compiled:
        expect(rows * len(parts) * 60e-6)
    is_usual = rows <= USUAL_ROWS and len(parts) <= USUAL_PARTS and not lasts
    places, lacks_word = _local.places if is_usual else Places.new(len(parts), rows), False
    for lists in parts:
        lacks_word = _locate(lists, plan, places, lists is parts[-1])
    return places, lacks_word


@kernel
def _locate(lists: Lists, plan: Plan, places: Places, is_last: bool) -> bool:
    keys, own = places.keys[lists.part * len(places.lists[0]) :], places.lists[lists.part]
    for start in range(0, plan.keys.size[0], BLOCK):
        stop = min(start + BLOCK, plan.keys.size[0])
        for key in range(start, stop):
            keys[key] = hash_of(plan.keys, key)
        prefetch_strings(lists.keys, keys[start:stop])
        for key in range(start, stop):
            keys[key] = find(lists.keys, plan.keys.data, plan.keys.offsets[key], plan.keys.offsets[key + 1], keys[key])
    for start in range(0, plan.sizes[CLAUSES], BLOCK):
        stop = min(start + BLOCK, plan.sizes[CLAUSES])
        for number in range(start, stop):
            own[number].origin = _origin(lists, plan.clauses[number], keys)
        _find_ends(lists, own[start:stop])
        for number in range(start, stop):
            plan.clauses[number].df += _live_postings(lists, own[number], places.spare)
    return is_last and _judge_words(plan)


@helper
def _origin(lists: Lists, clause: Row, keys: Array) -> int:
    if clause.first == ABSENT or keys[clause.first] == ABSENT:
        return ABSENT
    second = NO_SECOND if clause.second == NO_SECOND else keys[clause.second]
    if second == ABSENT and clause.second != NO_SECOND:
        return ABSENT
    return list_number(clause.channel, keys[clause.first], second, lists.keys.size[0]) * lists.documents


@helper
def _find_ends(lists: Lists, places: Array) -> None:
    """Each step is taken for all the lists together, so that their cache misses overlap."""
    postings, count = lists.stored, len(lists.stored.layouts)
    for i in range(len(places)):
        places[i].begin = places[i].end = 0
    while count > 1:
        half = count >> 1
        for i in range(len(places)):
            place = places[i]
            place.begin += half * (postings.firsts[(place.begin + half) & NON_NEGATIVE] < place.origin)
        count -= half
    for i in range(len(places)):
        prefetch_block(postings, places[i].begin)
    for i in range(len(places)):
        place = places[i]
        if place.origin != ABSENT:
            place.end = gallop(postings, place.origin + lists.documents - 1, place.begin)
            prefetch_block(postings, place.end)
    for i in range(len(places)):
        place = places[i]
        if place.origin != ABSENT:
            place.begin = last_posting(postings, place.origin - 1, place.begin) + 1
            place.end = last_posting(postings, place.origin + lists.documents - 1, place.end) + 1


@helper
def _live_postings(lists: Lists, place: Row, spare: Array) -> int:
    postings, origin, begin, end = lists.stored, place.origin, place.begin, place.end
    count = end - begin
    if count > SEEK_COST * len(lists.deleted):
        for start in range(0, len(lists.deleted), BATCH):
            deleted = lists.deleted[start : start + BATCH]
            find_all(postings, origin, begin, end, deleted, spare)
            for i in range(len(deleted)):
                count -= spare[i] != ABSENT
    elif count:
        for block in blocks_of(begin, end):
            layout, first = postings.layouts[block], postings.firsts[block] - origin
            for i in within(block, begin, end):
                count -= not lists.live[(first + offset_in(postings.data, layout, i)) & NON_NEGATIVE]
    return count


@helper
def _judge_words(plan: Plan) -> bool:
    """Decide by the counts which words are names. Mark the queries with a plain word that no document has, if any."""
    for number in range(plan.sizes[QUERIES]):
        plan.queries[number].lacks_word = False
    found = False
    for number in range(plan.sizes[WORDS]):
        word, is_found = plan.words[number], False
        for choice in range(word.first_choice, word.end_matching):
            is_found |= plan.choices[choice].clause != ABSENT and plan.clauses[plan.choices[choice].clause].df > 0
        if word.query != ABSENT and not is_found and plan.queries[word.query].loose_words <= MAX_CORRECTED_WORDS:
            plan.queries[word.query].lacks_word = found = True
        if word.doubt:
            _weigh_as_name(plan, word)
    return _mark_unwritten(plan) or found


@helper
def _mark_unwritten(plan: Plan) -> bool:
    """Mark the short queries with a form that no document has, too: a typo may have a lemma by chance."""
    found = False
    for number in range(plan.sizes[QUERIES]):
        query = plan.queries[number]
        for own in range(query.first_clause, query.end_clause if query.loose_words <= FEW_WORDS else 0):
            clause = plan.clauses[own]
            if clause.channel == FORM and clause.group == own and clause.is_loose and not clause.df:
                query.lacks_word = found = True
    return found


@helper
def _weigh_as_name(plan: Plan, word: Row) -> None:
    choices, spelling_df = plan.choices[word.first_choice : word.end_matching], 0
    for i in range(len(choices)):
        if choices[i].ranking != ABSENT and choices[i].is_spelling:
            spelling_df = max(spelling_df, plan.clauses[choices[i].ranking].df)
    if reads_as_name(word.doubt, spelling_df, plan.clauses[choices[0].ranking].df):
        for i in range(len(choices)):
            if choices[i].ranking != ABSENT:
                plan.clauses[choices[i].ranking].boost = word.boost * choices[i].name_weight
        if word.root != ABSENT:
            plan.clauses[word.root].boost = word.boost * DOUBTED / FULL


@helper
def postings_of(lists: Lists, clause: Row) -> Postings:
    return lists.computed if clause.first == ABSENT else lists.stored
