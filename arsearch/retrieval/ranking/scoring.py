"""Find a segment's best documents, by block-max MaxScore. The result is exactly that of scoring them all.

Documents are taken a *window* at a time, and clauses by falling weight per posting. Once k documents are
known, a document is dropped as soon as its total, with the most that the remaining clauses can add, falls short
of the k-th score. The first clauses are *read*: their postings add to an array of totals. As soon as few enough
*candidates* are left, the others are *sought* for just those. A query whose matches are already known starts there.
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

# Windows start small, so that there is soon a k-th score to prune with.
FIRST_WINDOW, MAX_WINDOW, FIRST_BATCH = 512, 16_384, 32
# Every match adds at least this, so a total of 0 means unseen. It rounds to 0 in a score.
TRACE = 1e-200
# Bounds are compared with this much slack, which covers the rounding of scores.
SLACK = 1 - 1e-6
LONG = 255

# A clause's list in the segment. The window has its postings from `at` up to `stop`, and `next` is the document after
# those. `sizes` is where its channel's start. A posting adds factor × tf / (saturation × tf + base + scale × size),
# which is at most weight / (1 + base / tf + slope × length / tf). `bound` is the most that this cursor and all later
# ones add in the window.
CURSOR = record(
    "first origin at stop end next sizes words is_grouped opens_group",
    "weight factor saturation base scale slope bound",
)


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
    cursors: Array  # CURSOR: one for each clause that the segment has, and a last with no bound
    totals: Array  # float64: for each *place*, a document's number less the window's first; 0 between windows
    candidates: Array  # int64: places while clauses are read, then documents
    scores: Array  # float64: the candidates' totals while clauses are sought
    words_at: Array  # int16: for each place with a total, the bits of its query words
    words: Array  # int16: the same for each candidate
    before_group: Array  # float64: each place's total, or each candidate's, before the current group
    picked: Array  # int64[BATCH]

    @classmethod
    def for_clauses(cls, clauses: int) -> "Workspace":
        totals, scores, before_group = np.zeros((3, MAX_WINDOW))
        words_at, words = np.zeros((2, MAX_WINDOW), np.int16)
        candidates, picked = np.empty(MAX_WINDOW + 1, np.int64), np.empty(BATCH, np.int64)
        return cls(np.empty(clauses + 1, CURSOR), totals, candidates, scores, words_at, words, before_group, picked)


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

    A document with just one word keeps a `share` of its score, which leaves every bound true.
    """
    done, width = 0, FIRST_BATCH if among.is_listed else FIRST_WINDOW
    while True:
        low, high = _next_window(lists, among, cursors, done, width)
        if low >= lists.documents:
            return size
        threshold = _threshold(heap, size)
        _enter_window(lists, cursors, high, threshold > 0)
        if among.is_listed:
            first_sought, count = 0, min(width, len(among.listed) - done)
            for i in range(count):
                work.candidates[i], work.scores[i], work.words[i] = among.listed[done + i], 0.0, 0
            done += count
        else:
            first_sought, count = _read_clauses(lists, documents, among.allowed, work, cursors, low, threshold)
        count = _seek_clauses(lists, documents, work, cursors[first_sought:], count, threshold)
        # Backwards, because ids often rise with document numbers, and then few ties are taken.
        for i in range(count - 1, -1, -1):
            score = work.scores[i] * (1.0 if work.words[i] & (work.words[i] - 1) else share)
            if score >= threshold:
                size = offer(heap, documents.ids, size, score, documents.first + work.candidates[i])
                threshold = _threshold(heap, size)
        width = min(2 * width, BATCH if among.is_listed else MAX_WINDOW)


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
def _next_window(lists: Lists, among: Among, cursors: Array, done: int, width: int) -> tuple[int, int]:
    """Return the range of the next `width` listed documents, or else of as many from the next that has a clause."""
    low = high = lists.documents
    if among.is_listed:
        low = among.listed[done] if done < len(among.listed) else low
        return low, among.listed[done + width] if done + width < len(among.listed) else high
    for i in range(len(cursors) - 1):
        low = min(low, cursors[i].next)
    return low, min(low + width, high)


@helper
def _enter_window(lists: Lists, cursors: Array, high: int, needs_bounds: bool) -> None:
    """Give each cursor its postings below `high`, and its bound."""
    bound = after_group = 0.0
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
            divisor = np.inf if needs_bounds else 1.0
            for block in blocks_of(cursor.at, cursor.stop if needs_bounds else 0):
                divisor = min(divisor, _least_divisor(cursor, postings.layouts[block]))
            bound = max(bound, after_group + cursor.weight / divisor)
        cursor.bound = bound
        if cursor.opens_group or not cursor.is_grouped:
            after_group = bound


@helper
def _least_divisor(cursor: Row, layout: int) -> float:
    tf, spacing = extremes(layout)
    return 1 + cursor.base / tf + cursor.slope * spacing


@helper
def _with_gain(documents: Documents, cursor: Row, document: int, tf: int, total: float, before: float) -> float:
    """Return a total with a posting's gain. Of a group's gains, only the best is added to the total before it."""
    at = (cursor.sizes + document) & NON_NEGATIVE
    size = 1.0 * documents.short_sizes[at] if documents.short_sizes[at] < LONG else 1.0 * documents.sizes[at]
    gain = cursor.factor * tf / (cursor.saturation * tf + cursor.base + cursor.scale * size) + TRACE
    return max(total, before + gain) if cursor.is_grouped else total + gain


@helper
def _read_clauses(
    lists: Lists, documents: Documents, allowed: Array, work: Workspace, cursors: Array, low: int, threshold: float
) -> tuple[int, int]:
    """Read clauses until seeking is cheaper; return the first cursor that is left, and the number of candidates."""
    count, number = 0, 0
    while number < len(cursors) - 1:
        cursor = cursors[number]
        needed, postings = threshold - cursor.bound, cursor.stop - cursor.at
        if needed > 0 and postings and (cursor.opens_group or not cursor.is_grouped):
            count = _drop_below(work, count, needed)
            if count * SEEK_COST < postings:
                break
        for i in range(count if cursor.opens_group else 0):
            work.before_group[work.candidates[i]] = work.totals[work.candidates[i]]
        needed = threshold - cursors[number + 1].bound
        count = _read_clause(lists, documents, allowed, work, cursor, low, needed, count)
        number += 1
    kept, needed = 0, threshold - cursors[number].bound
    for i in range(count):
        place = work.candidates[i] & NON_NEGATIVE
        work.candidates[kept & NON_NEGATIVE], work.scores[kept & NON_NEGATIVE] = low + place, work.totals[place]
        work.words[kept & NON_NEGATIVE] = work.words_at[place]
        kept += work.totals[place] >= needed
        work.totals[place] = 0.0
    return number, kept


@helper
def _drop_below(work: Workspace, count: int, needed: float) -> int:
    kept = 0
    for i in range(count):
        place = work.candidates[kept & NON_NEGATIVE] = work.candidates[i] & NON_NEGATIVE
        is_kept = work.totals[place] >= needed
        work.totals[place] *= is_kept
        kept += is_kept
    return kept


@helper
def _read_clause(
    lists: Lists,
    documents: Documents,
    allowed: Array,
    work: Workspace,
    cursor: Row,
    low: int,
    needed: float,
    count: int,
) -> int:
    """Add a clause's gains to the totals that it may raise to `needed`; return how many places now have one."""
    postings, picked, had_none = postings_of(lists, cursor), work.picked, count == 0
    for block in blocks_of(cursor.at, cursor.stop):
        layout, first = postings.layouts[block], postings.firsts[block] - cursor.origin - low
        hopeful = needed - cursor.weight / _least_divisor(cursor, layout)
        if hopeful > 0 and had_none:
            continue
        # The postings are picked first and without a branch, which would be mispredicted.
        size = 0
        for i in within(block, cursor.at, cursor.stop):
            place = (first + offset_in(postings.data, layout, i)) & NON_NEGATIVE
            picked[size & NON_NEGATIVE] = (place << BLOCK_BITS) | i
            size += allowed[low + place] if hopeful <= 0 and len(allowed) else work.totals[place] >= hopeful
        for i in range(size):
            place, tf = (picked[i] >> BLOCK_BITS) & NON_NEGATIVE, tf_in(postings.data, layout, picked[i] & (BLOCK - 1))
            total = work.totals[place]
            if cursor.is_grouped and not total:
                work.before_group[place] = 0.0
            work.totals[place] = _with_gain(documents, cursor, low + place, tf, total, work.before_group[place])
            work.words_at[place] = (work.words_at[place] * (total != 0)) | cursor.words
            work.candidates[count & NON_NEGATIVE] = place
            count += total == 0
    return count


@helper
def _seek_clauses(
    lists: Lists, documents: Documents, work: Workspace, cursors: Array, count: int, threshold: float
) -> int:
    """Complete the candidates' scores; return how many candidates are left."""
    candidates, scores, found = work.candidates, work.scores, work.picked
    for number in range(len(cursors) - 1):
        cursor = cursors[number]
        needed, postings = threshold - cursor.bound, postings_of(lists, cursor)
        if needed > 0 and cursor.at < cursor.stop and (cursor.opens_group or not cursor.is_grouped):
            kept = 0
            for i in range(count):
                candidates[kept & NON_NEGATIVE], scores[kept & NON_NEGATIVE] = candidates[i], scores[i]
                work.words[kept & NON_NEGATIVE] = work.words[i]
                kept += scores[i] >= needed
            count = kept
        for i in range(count if cursor.opens_group else 0):
            work.before_group[i] = scores[i]
        for start in range(0, count if cursor.at < cursor.stop else 0, BATCH):
            batch = candidates[start : min(start + BATCH, count)]
            find_all(postings, cursor.origin, cursor.at, cursor.stop, batch, found)
            for i in range(len(batch)):
                if found[i] != ABSENT:
                    tf, before = tf_at(postings, found[i]), work.before_group[start + i]
                    scores[start + i] = _with_gain(documents, cursor, batch[i], tf, scores[start + i], before)
                    work.words[start + i] |= cursor.words
    return count
