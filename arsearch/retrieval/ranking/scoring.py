"""Score some of a segment's documents exactly. Long lists are *sought* for each of them, and short ones *read*."""

from typing import NamedTuple

import numpy as np

from arsearch.compute.intrinsics import at_least, lanes_of, lowest_bit
from arsearch.compute.kernels import Array, Row, helper
from arsearch.compute.strings import ABSENT
from arsearch.indexing.postings import BLOCK, blocks_of, prefetch_list, read_documents, read_tfs, tf_at
from arsearch.retrieval.matching.lists import Lists, find_all, is_sought, postings_of
from arsearch.retrieval.matching.scratch import BATCH, Scratch
from arsearch.retrieval.ranking.cursors import Documents, share_kept, size_of


class Candidates(NamedTuple):
    """Each array but the first has a place for every document that is being scored."""

    slots: Array  # uint16: for each of the segment's and a block more, BLOCK + its place; 0 between calls
    tfs: Array  # int32: in the current list, by slot; 0 between lists
    gains: Array  # float64
    sizes: Array  # float64: in the row of the longest list
    other_sizes: Array  # float64: in the current list's row, if that is another
    totals: Array  # float64
    before_group: Array  # float64: its total before the current group
    words: Array  # int64: a bit for each query word that it has

    @classmethod
    def new(cls, documents: int) -> Candidates:
        kinds = np.int32, np.float64, np.float64, np.float64, np.float64, np.float64, np.int64
        return cls(np.zeros(documents + BLOCK, np.uint16), *(lanes_of(kind, BATCH + 2 * BLOCK) for kind in kinds))


@helper
def score_all(
    lists: Lists, documents: Documents, cursors: Array, chosen: Array, candidates: Candidates, scratch: Scratch
) -> None:
    """Total up to BATCH chosen documents' gains."""
    count, main_row, found = len(chosen), _row_of_longest(cursors), scratch.found
    for i in range(count):
        candidates.slots[chosen[i]], candidates.totals[i], candidates.words[i] = BLOCK + i, 0.0, 0
        candidates.sizes[i] = size_of(documents, lists.documents, main_row, chosen[i])
    for number in range(len(cursors)):
        cursor, postings, row = cursors[number], postings_of(lists, cursors[number]), number % (BATCH // count)
        if row == 0:
            find_all(lists, cursors[number : number + BATCH // count], chosen, found)
        if is_sought(cursor, count):
            for i in range(count):
                posting = found[row * count + i]
                candidates.tfs[BLOCK + i] = tf_at(postings, max(posting, 0)) * (posting != ABSENT)
        else:
            _read(lists, cursor, candidates, scratch)
        follows = number > 0 and cursors[number - 1].group == cursor.group
        leads = not follows and number + 1 < len(cursors) and cursors[number + 1].group == cursor.group
        for i in range(count if leads else 0):
            candidates.before_group[i] = candidates.totals[i]
        for start in range(0, count, BLOCK):
            having = at_least(candidates.tfs, BLOCK + start, 1)
            others = 0 if cursor.row == main_row else having
            while others:
                i, others = start + lowest_bit(others), others & (others - 1)
                candidates.other_sizes[i] = size_of(documents, lists.documents, cursor.row, chosen[i])
            if having:
                sizes = candidates.sizes if cursor.row == main_row else candidates.other_sizes
                _add_gains(cursor, follows, sizes, candidates, start)
    for document in chosen:
        candidates.slots[document] = 0


@helper
def score_of(candidates: Candidates, place: int, share: float) -> float:
    return candidates.totals[place] * share_kept(candidates.words[place], share)


@helper
def _row_of_longest(cursors: Array) -> int:
    row = most = 0
    for number in range(len(cursors)):
        if cursors[number].end - cursors[number].begin > most:
            row, most = cursors[number].row, cursors[number].end - cursors[number].begin
    return row


@helper
def _read(lists: Lists, cursor: Row, candidates: Candidates, scratch: Scratch) -> None:
    """A block's slots are all fetched before any is used, so that their waits for memory overlap."""
    postings, origin, lanes = postings_of(lists, cursor), cursor.origin, scratch.lanes
    prefetch_list(postings, cursor.begin, cursor.end)
    for block in blocks_of(cursor.begin, cursor.end):
        read_documents(postings, block, origin, lists.documents, lanes)
        read_tfs(postings, block, scratch.tfs)
        for i in range(BLOCK):
            lanes[i] = candidates.slots[lanes[i]]
        chosen = at_least(lanes, 0, 1)
        while chosen:
            i, chosen = lowest_bit(chosen), chosen & (chosen - 1)
            candidates.tfs[lanes[i]] = scratch.tfs[i]


@helper
def _add_gains(cursor: Row, follows_in_group: bool, sizes: Array, candidates: Candidates, start: int) -> None:
    """Add a block's worth of gains, and clear their tfs. Only a group's best is added to the total before it."""
    factor, saturation, base, scale, words = cursor.factor, cursor.saturation, cursor.base, cursor.scale, cursor.words
    tfs, totals, gains = candidates.tfs[BLOCK + start :], candidates.totals[start:], candidates.gains
    for i in range(BLOCK):
        tf = 1.0 * tfs[i]
        gains[i] = factor * tf / (saturation * tf + base + scale * sizes[start + i] + (tf == 0))
    for i in range(0 if follows_in_group else BLOCK):
        totals[i] += gains[i]
    for i in range(BLOCK if follows_in_group else 0):
        total = candidates.before_group[start + i] + gains[i]
        totals[i] = total if total > totals[i] else totals[i]
    for i in range(BLOCK):
        candidates.words[start + i] |= words * (tfs[i] > 0)
        tfs[i] = 0
