"""Find a plan's posting lists in each segment, and count their live documents."""

import itertools
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis.alternatives import DOUBTED, FULL, reads_as_name
from arsearch.compute.kernels import Array, Row, expect, helper, kernel, mode
from arsearch.compute.strings import ABSENT, Strings, find, hash_of, prefetch_strings
from arsearch.indexing.channels import FORM, NO_SECOND, STOP_PAIR, folded, list_number
from arsearch.indexing.postings import (
    BLOCK,
    BLOCK_BITS,
    Postings,
    blocks_of,
    concatenate,
    count_up_to,
    data_around,
    last_posting,
    offset_in,
    prefetch_block,
    value_at,
    within,
)
from arsearch.indexing.snapshot import Part
from arsearch.retrieval.query.plan import CLAUSES, QUERIES, WORDS, Plan, copy_of, record

# A list is the postings from `begin` up to `end`. A posting's document is its value less `origin`.
PLACE_FIELDS = "origin begin end is_computed"
PLACE = record(PLACE_FIELDS)
NO_DOCUMENTS, NO_FLAGS, NO_POSTINGS = np.zeros(0, np.int64), np.zeros(0, bool), concatenate([])
# To seek one document in a list costs about as much as to read so many postings, and so does starting to read.
SEEK_COST, START_COST = 32, 192
SPARE = 256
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
    def of(cls, position: int, part: Part) -> Lists:
        segment, live = part.segment, part.live if len(part.deleted) else NO_FLAGS
        return cls(position, segment.size, segment.keys, segment.unchecked_postings, NO_POSTINGS, part.deleted, live)


class PartLists(list[Lists]):
    """Each part's lists. They may be read only where `locate` has found them, since that verifies them."""

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(itertools.starmap(Lists.of, enumerate(parts)))
        self.unverified = list(enumerate(part.segment for part in parts))

    def verify(self, places: Array) -> None:
        self.unverified = [(part, segment) for part, segment in self.unverified if not segment.file.is_verified]
        for part, segment in self.unverified:
            for _, begin, end, _ in places[part].tolist():
                if end:
                    segment.verify(data_around(self[part].stored, begin, end))


class Places(NamedTuple):
    """Where a plan's clauses and keys are in each part."""

    lists: Array  # PLACE[parts, clauses]
    keys: Array  # int64, a row as long for each part: each key's number in the segment, or ABSENT
    spare: Array  # int64[SPARE]

    @classmethod
    def new(cls, parts: int, rows: int) -> Places:
        return cls(np.empty((parts, rows), PLACE), np.empty(parts * rows, np.int64), np.empty(SPARE, np.int64))

    def keys_in(self, part: int) -> Array:
        return self.keys[part * self.lists.shape[1] :]

    def copy(self, parts: int, rows: int) -> Places:
        """Return the rows that are in use, in arrays of their own."""
        keys = self.keys.reshape(self.lists.shape)[:parts, :rows].flatten()
        return Places(copy_of(self.lists[:parts, :rows]).reshape(parts, rows), keys, self.spare)


class Located(NamedTuple):
    """A plan whose lists have been found and counted."""

    plan: Plan
    places: Places
    lists: Sequence[Lists]  # For each part.


class _Local(threading.local):
    def __init__(self) -> None:
        self.places = Places.new(USUAL_PARTS, USUAL_ROWS)


_local = _Local()


def locate(parts: PartLists, plan: Plan, lasts: bool = False) -> tuple[Places, bool]:
    """Find a new plan's lists, and add up their df. Return their places, and whether no document has some plain word.

    Unless they must last, the places serve until this thread's next call.
    """
    rows = plan.rows
    if not mode.compiled:
        expect(rows * len(parts) * 60e-6)
    is_usual = rows <= USUAL_ROWS and len(parts) <= USUAL_PARTS and not lasts
    places, lacks_word = _local.places if is_usual else Places.new(len(parts), rows), False
    for lists in parts:
        lacks_word = _locate(lists, plan, places, lists is parts[-1])
    if parts.unverified:
        parts.verify(places.lists[:, : plan.sizes.item(CLAUSES)])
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
            own[number].origin, own[number].is_computed = _origin(lists, plan.clauses[number], keys), False
        _find_ends(lists, own[start:stop], places.spare[: 2 * BLOCK], places.spare[2 * BLOCK :])
        for number in range(start, stop):
            plan.clauses[number].df += _live_postings(lists, own[number : number + 1], places.spare)
    return is_last and _judge_words(plan)


@helper
def _origin(lists: Lists, clause: Row, keys: Array) -> int:
    if clause.first == ABSENT or keys[clause.first] == ABSENT:
        return ABSENT
    second = NO_SECOND if clause.second == NO_SECOND else keys[clause.second]
    if second == ABSENT and clause.second != NO_SECOND:
        return ABSENT
    first, count = keys[clause.first], lists.keys.size[0]
    if clause.channel == STOP_PAIR:
        first, second = folded(first, second, count), NO_SECOND
    return list_number(clause.channel, first, second, count) * lists.documents


@helper
def _find_ends(lists: Lists, places: Array, values: Array, counts: Array) -> None:
    ends = 0
    for i in range(len(places)):
        values[ends], values[ends + 1] = places[i].origin - 1, places[i].origin + lists.documents - 1
        ends += 2 * (places[i].origin != ABSENT)
    count_up_to(lists.stored, values[:ends], counts)
    for i in range(len(places) - 1, -1, -1):
        is_found = places[i].origin != ABSENT
        ends -= 2 * is_found
        places[i].begin, places[i].end = counts[ends] * is_found, counts[ends + 1] * is_found


@helper
def _live_postings(lists: Lists, places: Array, spare: Array) -> int:
    place, postings = places[0], lists.stored
    count = place.end - place.begin
    if is_sought(place, len(lists.deleted)):
        for start in range(0, len(lists.deleted), SPARE):
            deleted = lists.deleted[start : start + SPARE]
            find_all(lists, places, deleted, spare)
            for i in range(len(deleted)):
                count -= spare[i] != ABSENT
    elif count:
        for block in blocks_of(place.begin, place.end):
            layout, first = postings.layouts[block], postings.firsts[block] - place.origin
            for i in within(block, place.begin, place.end):
                # The data is verified only afterwards.
                count -= not lists.live[max(min(first + offset_in(postings.data, layout, i), lists.documents - 1), 0)]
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
def postings_of(lists: Lists, place: Row) -> Postings:
    return lists.computed if place.is_computed else lists.stored


@helper
def is_sought(place: Row, documents: int) -> bool:
    """Whether to seek so many documents in a list is cheaper than to read it, which takes some time to start."""
    return place.end > place.begin and place.end - place.begin + START_COST > SEEK_COST * documents


@helper
def find_all(lists: Lists, places: Array, documents: Array, found: Array) -> None:
    """For each list that `is_sought`, fill its row of `found` with each document's posting, or ABSENT.

    Each step is taken for all the lists and documents together, so that their waits for memory overlap.
    """
    count, longest, step = len(documents), 0, 0
    for number in range(len(places)):
        if is_sought(places[number], count):
            first, spread = _blocks_to_search(places[number])
            longest = max(longest, spread)
            for i in range(count):
                found[number * count + i] = first
    while longest >> step:
        for number in range(len(places)):
            place, row = places[number], found[number * count :]
            half, origin = ((_blocks_to_search(place)[1] >> step) + 1) >> 1, place.origin
            firsts = postings_of(lists, place).firsts
            for i in range(count if half and is_sought(place, count) else 0):
                row[i] += half * (firsts[row[i] + half] <= origin + documents[i])
        step += 1
    for number in range(len(places)):
        postings = postings_of(lists, places[number])
        for i in range(count if is_sought(places[number], count) else 0):
            prefetch_block(postings, found[number * count + i])
    for number in range(len(places)):
        postings, origin, row = postings_of(lists, places[number]), places[number].origin, found[number * count :]
        for i in range(count if is_sought(places[number], count) else 0):
            posting = last_posting(postings, origin + documents[i], row[i])
            row[i] = posting | (ABSENT * (value_at(postings, posting) != origin + documents[i]))


@helper
def _blocks_to_search(place: Row) -> tuple[int, int]:
    """Return a block that starts below all of a list's values, and how many later ones hold any."""
    first = (place.begin - 1) >> BLOCK_BITS
    return first, ((place.end - 1) >> BLOCK_BITS) - first
