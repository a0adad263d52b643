"""Find a segment's best documents. The result is exactly that of scoring them all.

The sieve estimates every score from above. Documents are then scored in rounds, the best estimates first,
until no other's estimate reaches the k-th score.
"""

from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, helper
from arsearch.retrieval.matching.lists import Lists
from arsearch.retrieval.matching.scratch import BATCH, Scratch
from arsearch.retrieval.ranking.best import Heap, offer
from arsearch.retrieval.ranking.cursors import CURSOR, Among, Documents
from arsearch.retrieval.ranking.scoring import Candidates, score_all, score_of
from arsearch.retrieval.ranking.sieve import (
    DOCUMENT_BITS,
    NO_KEY,
    Sieve,
    add_next,
    clear,
    next_postings,
    open_sieve,
    take_best,
)

SLACK = 1 - 1e-6  # Covers the rounding of scores.
ROUND_GROWTH = 16
WINDOW = 200_000  # Documents whose estimates and sizes stay in the cache.
# In postings read: to score a document in one list, and what the sieve saves on a listed document.
SCORE_COST, LISTED_COST = 60, 8


class Workspace(NamedTuple):
    cursors: Array  # CURSOR
    sieve: Sieve
    finalists: Array  # int64
    candidates: Candidates
    scratch: Scratch

    @classmethod
    def new(cls, clauses: int, documents: int) -> "Workspace":
        cursors, finalists = np.empty(clauses + 1, CURSOR), np.empty(documents + 1, np.int64)
        return cls(cursors, Sieve.new(documents), finalists, Candidates.new(documents), Scratch.new(0))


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
    windows = 1 if among.is_listed else (lists.documents + WINDOW - 1) // WINDOW
    step, is_sifted = (
        (lists.documents + windows - 1) // windows,
        _is_worth_sifting(among, cursors, len(heap.scores) - 1),
    )
    for low in range(0, lists.documents, step):
        if is_sifted:
            open_sieve(work.sieve, cursors, among, low, min(step, lists.documents - low))
        size = _offer_window(lists, documents, among, work, cursors, share, heap, size, is_sifted)
        if is_sifted:
            clear(work.sieve)
    return size


@helper
def _offer_window(
    lists: Lists,
    documents: Documents,
    among: Among,
    work: Workspace,
    cursors: Array,
    share: float,
    heap: Heap,
    size: int,
    is_sifted: bool,
) -> int:
    k, sieve, state = len(heap.scores) - 1, work.sieve, work.sieve.state[0]
    threshold, below, wanted, finalists = _threshold(heap, size), NO_KEY, k + k // 2, among.listed
    # Until the heap is full, a *trial* round before a long list gives a threshold, by which that may be sought.
    trial_above = SCORE_COST * k * len(cursors) + state.size // 50 if size < k else 2**62
    while True:
        is_trial, lowest = False, 0
        while is_sifted and state.added < len(cursors):
            postings = next_postings(sieve, lists, cursors)
            if state.added and postings > trial_above:
                is_trial, trial_above = True, 2 * postings
                break
            add_next(sieve, lists, documents, among, cursors, threshold, work.scratch)
        if is_sifted:
            out, least = work.finalists[: k if is_trial else wanted], 0 if is_trial else int(threshold * state.unit)
            count, lowest = take_best(sieve, among, share, least, below, out)
            finalists = out[:count]
        worst = np.inf
        for start in range(0, len(finalists), BATCH):
            chosen = finalists[start : start + BATCH]
            score_all(lists, documents, cursors, chosen, work.candidates, work.scratch)
            # Backwards, because ids often rise with document numbers, and then few ties are taken.
            for i in range(len(chosen) - 1, -1, -1):
                score = score_of(work.candidates, i, share)
                worst = min(worst, score)
                if score >= threshold and not is_trial:
                    size = offer(heap, documents.ids, size, score, documents.first + chosen[i])
                    threshold = max(threshold, _threshold(heap, size))
        if is_trial:
            threshold = max(threshold, worst * SLACK if len(finalists) == k else 0.0)
        elif not lowest or lowest >> DOCUMENT_BITS < threshold * state.unit:
            break
        else:
            # A third round means many ties, and then to choose among them would be wasted.
            below, wanted = lowest, wanted * ROUND_GROWTH if below == NO_KEY else len(work.finalists)
    return size


@helper
def _is_worth_sifting(among: Among, cursors: Array, k: int) -> bool:
    """Listed documents are all scored, unless they are many for their lists."""
    postings = 0
    for number in range(len(cursors)):
        postings += cursors[number].end - cursors[number].begin
    listed = len(among.listed)
    return not among.is_listed or (
        postings > 0 and listed > 8 * k and (listed > BATCH or listed * LISTED_COST > postings)
    )


@helper
def _threshold(heap: Heap, size: int) -> float:
    """Return what a document must score to enter the heap."""
    return heap.scores[0] * SLACK if size == len(heap.scores) - 1 else 0.0
