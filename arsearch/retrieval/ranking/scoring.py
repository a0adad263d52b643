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

    slots: Array  # uint16: for each of the segment's and a block more, its place + 1; 0 between calls
    tfs: Array  # int32: in the current list, by slot
    sizes: Array  # float64: in the row of the longest list
    other_sizes: Array  # float64: in the current list's row, if that is another
    totals: Array  # float64
    before_group: Array  # float64: its total before the current group
    words: Array  # int64: a bit for each query word that it has

    @classmethod
    def new(cls, documents: int) -> "Candidates":
        kinds = np.int32, np.float64, np.float64, np.float64, np.float64, np.int64
        return cls(np.zeros(documents + BLOCK, np.uint16), *(lanes_of(kind, BATCH + 2 * BLOCK) for kind in kinds))


@helper
def score_all(
    lists: Lists, documents: Documents, cursors: Array, chosen: Array, candidates: Candidates, scratch: Scratch
) -> None:
    """Total up to BATCH chosen documents' gains."""
    count, found, tfs, longest = len(chosen), scratch.found, candidates.tfs[1:], 0
    for number in range(len(cursors)):
        is_longer = cursors[number].end - cursors[number].begin > cursors[longest].end - cursors[longest].begin
        longest = number if is_longer else longest
    for i in range(count):
        candidates.slots[chosen[i]], candidates.totals[i], candidates.words[i] = i + 1, 0.0, 0
        candidates.sizes[i] = size_of(
            documents, lists.documents, cursors[longest].row if len(cursors) else 0, chosen[i]
        )
    for number in range(len(cursors)):
        cursor, postings, row = cursors[number], postings_of(lists, cursors[number]), number % (BATCH // count)
        if row == 0:
            find_all(lists, cursors[number : number + BATCH // count], chosen, found)
        if is_sought(cursor, count):
            for i in range(count):
                tfs[i] = tf_at(postings, max(found[row * count + i], 0)) * (found[row * count + i] != ABSENT)
        else:
            _read(lists, cursor, count, candidates, scratch)
        sizes = candidates.sizes if cursor.row == cursors[longest].row else candidates.other_sizes
        for start in range(0, 0 if cursor.row == cursors[longest].row else count, BLOCK):
            having = at_least(tfs, start, 1)
            while having and start + lowest_bit(having) < count:
                i, having = start + lowest_bit(having), having & (having - 1)
                sizes[i] = size_of(documents, lists.documents, cursor.row, chosen[i])
        _add_gains(cursor, number > 0 and cursors[number - 1].group == cursor.group, tfs[:count], sizes, candidates)
    for document in chosen:
        candidates.slots[document] = 0


@helper
def score_of(candidates: Candidates, place: int, share: float) -> float:
    return candidates.totals[place] * share_kept(candidates.words[place], share)


@helper
def _read(lists: Lists, cursor: Row, count: int, candidates: Candidates, scratch: Scratch) -> None:
    """The tfs of other documents all land in slot 0, which is quicker than to tell them apart."""
    postings, origin = postings_of(lists, cursor), cursor.origin
    prefetch_list(postings, cursor.begin, cursor.end)
    for slot in range(count + 1):
        candidates.tfs[slot] = 0
    for block in blocks_of(cursor.begin, cursor.end):
        read_documents(postings, block, origin, lists.documents, scratch.lanes)
        read_tfs(postings, block, scratch.tfs)
        for i in range(BLOCK):
            candidates.tfs[candidates.slots[scratch.lanes[i]]] = scratch.tfs[i]


@helper
def _add_gains(cursor: Row, is_in_group: bool, tfs: Array, sizes: Array, candidates: Candidates) -> None:
    """Of a group's gains, only the best is added to the total before it."""
    factor, saturation, base, scale, words = cursor.factor, cursor.saturation, cursor.base, cursor.scale, cursor.words
    totals, before_group = candidates.totals, candidates.before_group
    for i in range(0 if is_in_group else len(tfs)):
        before_group[i] = totals[i]
    for i in range(len(tfs)):
        tf = 1.0 * tfs[i]
        total = before_group[i] + factor * tf / (saturation * tf + base + scale * sizes[i] + (tf == 0))
        totals[i] = total if total > totals[i] else totals[i]
    for i in range(len(tfs)):
        candidates.words[i] |= words * (tfs[i] > 0)
