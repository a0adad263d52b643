"""Find a segment's best documents, by block-max MaxScore. The result is exactly that of scoring them all.

Documents are taken a *window* at a time, and clauses by falling weight per posting. A document with a total so far
is a *candidate*. Once k documents are known to reach some score, a candidate is dropped as soon as its total, with the
most that the remaining clauses can add, falls short of that; and a clause admits no new one that could not reach it.
Each clause is *read* through, or *sought* for each candidate, whichever is cheaper. Where the matches are already
known, they are the only candidates.
"""

from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, Row, helper
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import LENGTH_ROW
from arsearch.indexing.postings import (
    BLOCK,
    BLOCK_BITS,
    blocks_of,
    extremes,
    find_all,
    offset_in,
    seek,
    tf_at,
    tf_in,
    value_at,
    within,
)
from arsearch.retrieval.matching.lists import BATCH, SEEK_COST, Lists, Places, postings_of
from arsearch.retrieval.query.plan import Plan, record
from arsearch.retrieval.ranking.best import Heap, Ids, offer
from arsearch.retrieval.ranking.weights import Scorer, cosine_idf, is_scored

WINDOW = 32_768
# In postings read, for each candidate: to drop the hopeless ones, and to learn a k-th score from them.
DROP_COST, REACH_COST = 1, 0.5
# Every match adds at least this, so a total of 0 means unseen. It rounds to 0 in a score.
TRACE = 1e-200
# Bounds are compared with this much slack, which covers the rounding of scores.
SLACK = 1 - 1e-6
LONG = 255

# A clause's list in the segment. The window has its postings from `at` up to `stop`, and `next` is the document after
# those. `sizes` is where its channel's start. A posting adds factor × tf / (saturation × tf + base + scale × size),
# which is at most weight / (1 + base / tf + slope × length / tf). `bound` is the most that this cursor and all later
# ones add in the window, and `later_words` has their words.
CURSOR = record(
    "first origin at stop end next sizes words later_words is_grouped opens_group",
    "weight factor saturation base scale slope bound",
)


class Curve(NamedTuple):
    """Those of a cursor's fields that give a posting's gain."""

    sizes: int
    factor: float
    saturation: float
    base: float
    scale: float
    words: int
    is_grouped: int


class Documents(NamedTuple):
    """What scoring needs to know of a segment's documents."""

    first: int  # The snapshot's number for the first of them.
    ids: Ids
    sizes: Array  # float32, row after row: lengths for BM25, vector norms for the cosine
    short_sizes: Array  # uint8: the same, since bytes stay in the cache, or LONG to refer to `sizes`


class Among(NamedTuple):
    """The documents that may be offered: those listed, or else those with some clause that are allowed."""

    is_listed: bool
    listed: Array  # int64, increasing
    allowed: Array  # bool, or empty if all are


class Workspace(NamedTuple):
    """A candidate has a *slot* in the last four arrays. Slot 0 is that of every other document, and stays 0."""

    cursors: Array  # CURSOR: one for each clause that the segment has, and a last with no bound
    picked: Array  # int64[BATCH]
    gains: Array  # float64[BLOCK]
    slots: Array  # uint16: for each document, counted from the window's first; 0 between windows
    documents: Array  # int64
    totals: Array  # float64
    words: Array  # int16: a bit for each query word that it has
    before_group: Array  # float64: its total before the current group

    @classmethod
    def new(cls, clauses: int, documents: int) -> "Workspace":
        cursors, picked = np.empty(clauses + 1, CURSOR), np.empty(BATCH, np.int64)
        by_slot = (np.zeros(WINDOW + 2, kind) for kind in (np.int64, np.float64, np.int16, np.float64))
        return cls(cursors, picked, np.empty(BLOCK), np.zeros(documents, np.uint16), *by_slot)


@helper
def offer_documents(
    lists: Lists,
    documents: Documents,
    among: Among,
    work: Workspace,
    cursors: Array,
    share: float,
    heap: Heap,
    size: int,
) -> int:
    """Offer a segment's documents to a heap that has `size` so far; return the new size.

    A document with just one word keeps a `share` of its score.
    """
    done, k = 0, len(heap.scores) - 1
    while True:
        low, high = _next_window(lists, among, cursors, done)
        if low >= lists.documents:
            return size
        threshold, end = _threshold(heap, size), 1
        _enter_window(lists, cursors, high)
        for document in among.listed[done : done + WINDOW]:
            work.slots[(document - low) & NON_NEGATIVE], work.documents[end] = end, document
            work.totals[end], work.words[end] = TRACE, 0
            end += 1
        done += end - 1
        end = _add_clauses(lists, documents, among, work, cursors, low, end, threshold, k * (size < k), share)
        # An offer costs far more than a look, above all when it ties.
        threshold = max(threshold, _reached(work, end, k, share))
        # Backwards, because ids often rise with document numbers, and then few ties are taken.
        for slot in range(end - 1, 0, -1):
            work.slots[(work.documents[slot] - low) & NON_NEGATIVE] = 0
            if work.totals[slot] >= threshold:
                score = _score(work, slot, share)
                if score >= threshold:
                    size = offer(heap, documents.ids, size, score, documents.first + work.documents[slot])
                    threshold = max(threshold, _threshold(heap, size))


@helper
def _threshold(heap: Heap, size: int) -> float:
    """Return what a document must score to enter the heap."""
    return heap.scores[0] * SLACK if size == len(heap.scores) - 1 else 0.0


@helper
def open_cursors(scorer: Scorer, lists: Lists, plan: Plan, places: Places, query: Row, work: Workspace) -> int:
    """Open a cursor for each of a weighed query's clauses that the segment has, and a last; return how many."""
    count, group = 0, ABSENT
    for position in range(query.first_clause, query.end_clause):
        number = plan.clauses[position].order
        clause, place, cursor = plan.clauses[number], places.lists[lists.part][number], work.cursors[count]
        if place.begin < place.end and is_scored(scorer, clause):
            channel, policy = clause.unit, scorer.policy[clause.unit]
            cursor.first, cursor.origin, cursor.words = clause.first, place.origin, clause.words
            cursor.stop, cursor.end = place.begin, place.end
            cursor.next = value_at(postings_of(lists, cursor), place.begin) - place.origin
            cursor.weight, cursor.base, cursor.slope = clause.weight, policy.base, policy.slope
            cursor.factor, cursor.saturation, cursor.scale = clause.weight, 1.0, policy.slope
            cursor.sizes = int(LENGTH_ROW[channel]) * lists.documents
            if scorer.is_cosine:
                cursor.factor *= cosine_idf(scorer.documents, clause.df)
                cursor.saturation, cursor.scale, cursor.sizes = 0.0, 1.0, channel * lists.documents
                # A computed list is no part of the norms, so its factor may pass 1 unless its tf is tempered.
                if clause.first == ABSENT:
                    cursor.saturation = cursor.factor / clause.weight if clause.weight else 0.0
            cursor.is_grouped, cursor.opens_group = clause.group == group, False
            if cursor.is_grouped and not work.cursors[count - 1].is_grouped:
                work.cursors[count - 1].is_grouped = work.cursors[count - 1].opens_group = True
            group = clause.group
            count += 1
    work.cursors[count].bound = 0.0
    return count + 1


@helper
def _next_window(lists: Lists, among: Among, cursors: Array, done: int) -> tuple[int, int]:
    """Return the documents' range: from the next that has a clause, or as far as a window's worth of listed ones."""
    low = high = lists.documents
    if among.is_listed:
        high = among.listed[done + WINDOW] if done + WINDOW < len(among.listed) else high
        return 0 if done < len(among.listed) else low, high
    for i in range(len(cursors) - 1):
        low = min(low, cursors[i].next)
    return low, min(low + WINDOW, high)


@helper
def _enter_window(lists: Lists, cursors: Array, high: int) -> None:
    """Give each cursor its postings below `high`, and its bound."""
    bound, after_group, words = 0.0, 0.0, 0
    for i in range(len(cursors) - 2, -1, -1):
        cursor = cursors[i]
        cursor.at = cursor.stop
        if cursor.next < high:
            postings, origin = postings_of(lists, cursor), cursor.origin
            if high == lists.documents:
                cursor.stop, cursor.next = cursor.end, high
            else:
                cursor.stop = seek(postings, origin + high, cursor.at)
                cursor.next = value_at(postings, cursor.stop) - origin
            divisor = np.inf
            for block in blocks_of(cursor.at, cursor.stop):
                divisor = min(divisor, _least_divisor(cursor, postings.layouts[block]))
            bound = max(bound, after_group + cursor.weight / divisor)
            words |= cursor.words
        cursor.bound, cursor.later_words = bound, words
        if cursor.opens_group or not cursor.is_grouped:
            after_group = bound


@helper
def _least_divisor(cursor: Row, layout: int) -> float:
    tf, spacing = extremes(layout)
    return 1 + cursor.base / tf + cursor.slope * spacing


@helper
def _add_clauses(
    lists: Lists,
    documents: Documents,
    among: Among,
    work: Workspace,
    cursors: Array,
    low: int,
    end: int,
    threshold: float,
    wanted: int,
    share: float,
) -> int:
    """Score a window whose candidates have the slots up to `end`; return where those that are left end."""
    least = TRACE if among.is_listed else 0.0
    for number in range(len(cursors) - 1):
        cursor = cursors[number]
        postings = cursor.stop - cursor.at
        if wanted and postings > REACH_COST * end:
            threshold = max(threshold, _reached(work, end, wanted, share))
        if cursor.bound * _share_kept(cursor.later_words, share) < threshold:
            least = TRACE
        needed = max(threshold - cursor.bound, least)
        # To drop candidates pays only if it may let the clause be sought.
        if needed > TRACE and postings > DROP_COST * end and (cursor.opens_group or not cursor.is_grouped):
            end = _drop_below(work, low, end, needed)
        if needed > 0 and end == 1:
            break
        for slot in range(end if cursor.opens_group else 0):
            work.before_group[slot] = work.totals[slot]
        if needed > 0 and postings > SEEK_COST * end:
            _seek_clause(lists, documents, work, cursor, end)
        elif postings:
            needed = threshold - cursors[number + 1].bound
            end = _read_clause(lists, documents, among.allowed, work, cursor, low, end, needed, least)
    return end


@helper
def _reached(work: Workspace, end: int, wanted: int, share: float) -> float:
    """Return a score that so many candidates already have: deal them into hands, and take the worst hand's best."""
    least = np.inf if 0 < wanted < end else 0.0
    for hand in range(1, wanted + 1 if least else 0):
        best = 0.0
        for slot in range(hand, end, wanted):
            best = max(best, _score(work, slot & NON_NEGATIVE, share))
        least = min(least, best)
    return least * SLACK


@helper
def _score(work: Workspace, slot: int, share: float) -> float:
    return work.totals[slot] * _share_kept(work.words[slot], share)


@helper
def _share_kept(words: int, share: float) -> float:
    return 1.0 if words & (words - 1) else share


@helper
def _drop_below(work: Workspace, low: int, end: int, needed: float) -> int:
    kept = 1
    for slot in range(1, end):
        document, total, at = work.documents[slot], work.totals[slot], kept & NON_NEGATIVE
        work.documents[at], work.totals[at], work.words[at] = document, total, work.words[slot]
        work.slots[(document - low) & NON_NEGATIVE] = kept * (total >= needed)
        kept += total >= needed
    return kept


@helper
def _curve_of(cursor: Row) -> Curve:
    """A loop keeps a tuple in registers, where it would read a record again after each store."""
    return Curve(
        cursor.sizes, cursor.factor, cursor.saturation, cursor.base, cursor.scale, cursor.words, cursor.is_grouped
    )


@helper
def _gain(documents: Documents, curve: Curve, document: int, tf: int) -> float:
    at = (curve.sizes + document) & NON_NEGATIVE
    size = 1.0 * documents.short_sizes[at] if documents.short_sizes[at] < LONG else 1.0 * documents.sizes[at]
    return curve.factor * tf / (curve.saturation * tf + curve.base + curve.scale * size) + TRACE


@helper
def _add_gain(work: Workspace, curve: Curve, gain: float, old: int, slot: int) -> None:
    """Put a total with a gain in a slot. Of a group's gains, only the best is added to the total before it."""
    work.words[slot] = work.words[old] | curve.words
    if curve.is_grouped:
        work.totals[slot] = max(work.totals[old], work.before_group[old] + gain)
        work.before_group[slot] = work.before_group[old]
    else:
        work.totals[slot] = work.totals[old] + gain


@helper
def _read_clause(
    lists: Lists,
    documents: Documents,
    allowed: Array,
    work: Workspace,
    cursor: Row,
    low: int,
    end: int,
    needed: float,
    least: float,
) -> int:
    """Add a clause's gains to the totals, of at least `least`, that it may raise to `needed`; return the new end."""
    postings, picked, gains, had_none = postings_of(lists, cursor), work.picked, work.gains, end == 1
    curve, origin, at, stop = _curve_of(cursor), cursor.origin + low, cursor.at, cursor.stop
    for block in blocks_of(at, stop):
        layout, first = postings.layouts[block], postings.firsts[block] - origin
        hopeful, size = max(needed - cursor.weight / _least_divisor(cursor, layout), least), 0
        # Postings are sifted without a branch, which would be mispredicted: by the block's bound, then by their gain.
        for i in within(block, at, stop if hopeful > 0 and not had_none else 0):
            place = (first + offset_in(postings.data, layout, i)) & NON_NEGATIVE
            picked[size & NON_NEGATIVE] = (place << BLOCK_BITS) | i
            size += work.totals[work.slots[place]] >= hopeful
        for i in within(block, at, 0 if hopeful > 0 else stop):
            place = (first + offset_in(postings.data, layout, i)) & NON_NEGATIVE
            picked[size & NON_NEGATIVE] = (place << BLOCK_BITS) | i
            size += allowed[(low + place) & NON_NEGATIVE] if len(allowed) else 1
        kept = 0
        for i in range(size):
            place, tf = (picked[i] >> BLOCK_BITS) & NON_NEGATIVE, tf_in(postings.data, layout, picked[i] & (BLOCK - 1))
            gain = _gain(documents, curve, low + place, tf)
            picked[kept & NON_NEGATIVE], gains[kept & NON_NEGATIVE] = place, gain
            kept += work.totals[work.slots[place]] + gain >= needed
        for i in range(kept):
            place = picked[i] & NON_NEGATIVE
            old = work.slots[place]
            slot = work.slots[place] = (old + end * (old == 0)) & NON_NEGATIVE
            work.documents[slot] = low + place
            _add_gain(work, curve, gains[i], old, slot)
            end += old == 0
    return end


@helper
def _seek_clause(lists: Lists, documents: Documents, work: Workspace, cursor: Row, end: int) -> None:
    postings, found, curve = postings_of(lists, cursor), work.picked, _curve_of(cursor)
    for start in range(1, end, BATCH):
        batch = work.documents[start : min(start + BATCH, end)]
        find_all(postings, cursor.origin, cursor.at, cursor.stop, batch, found)
        for i in range(len(batch)):
            if found[i] != ABSENT:
                _add_gain(
                    work, curve, _gain(documents, curve, batch[i], tf_at(postings, found[i])), start + i, start + i
                )
