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
from arsearch.retrieval.ranking.shortlist import NO_KEY, estimate_of
from arsearch.retrieval.ranking.sieve import Sieve, add_next, clear, next_postings, open_sieve, take_best

SLACK = 1 - 1e-6  # Covers the rounding of scores.
ROUND_GROWTH, FEW_PAGES, NEVER = 16, 8, 2**62
WINDOW = 200_000  # Documents whose estimates and sizes stay in the cache.
# In postings read: to score a document in one list, and what the sieve saves on a listed document.
SCORE_COST, LISTED_COST = 60, 8
SCAN_SPEED = 50  # Estimates scanned in the time that one posting is read.


class Workspace(NamedTuple):
    cursors: Array  # CURSOR
    sieve: Sieve
    finalists: Array  # int64
    candidates: Candidates
    scratch: Scratch

    @classmethod
    def new(cls, clauses: int, documents: int) -> Workspace:
        cursors, finalists = np.empty(clauses + 1, CURSOR), np.empty(documents + 1, np.int64)
        return cls(cursors, Sieve.new(documents), finalists, Candidates.new(documents), Scratch.new(0))


class Task(NamedTuple):
    """One query in one segment."""

    lists: Lists
    documents: Documents
    among: Among
    cursors: Array
    share: float  # What a document with just one of its words keeps of its score.


@helper
def offer_documents(task: Task, work: Workspace, heap: Heap, size: int) -> int:
    """Offer a segment's documents to a heap that has `size` so far; return the new size."""
    count, is_sifted = task.lists.documents, _is_worth_sifting(task, len(heap.scores) - 1)
    windows = 1 if task.among.is_listed else (count + WINDOW - 1) // WINDOW
    step = (count + windows - 1) // windows
    for low in range(0, count, step):
        if is_sifted:
            open_sieve(work.sieve, task.cursors, task.among, low, min(step, count - low))
        size = _offer_window(task, work, heap, size, is_sifted)
        if is_sifted:
            clear(work.sieve)
    return size


@helper
def _offer_window(task: Task, work: Workspace, heap: Heap, size: int, is_sifted: bool) -> int:
    """Score in rounds. Each takes the best keys below those of the last, or without the sieve all that are listed.

    Until the heap is full, a *trial* round before a long list gives a threshold, by which that list may be sought.
    """
    (lists, documents, among, cursors, share), sieve, k = task, work.sieve, len(heap.scores) - 1
    state, threshold, below, wanted = sieve.state[0], _threshold(heap, size), NO_KEY, k + k // 2
    long_list = SCORE_COST * k * len(cursors) + state.size // SCAN_SPEED if size < k else NEVER
    while True:
        is_trial, finalists, lowest = False, among.listed, 0
        while is_sifted and state.added < len(cursors) and not is_trial:
            postings = next_postings(sieve, lists, cursors)
            if state.added and postings > long_list:
                is_trial, long_list = True, 2 * postings
            else:
                add_next(sieve, lists, documents, among, cursors, threshold, work.scratch)
        if is_sifted:
            out, least = work.finalists[: k if is_trial else wanted], 0 if is_trial else int(threshold * state.unit)
            count, lowest = take_best(sieve, among, share, least, below, out)
            finalists = out[:count]
        size, worst = _score_round(task, work, finalists, heap, size, np.inf if is_trial else threshold)
        threshold = max(threshold, worst * SLACK if is_trial and len(finalists) == k else _threshold(heap, size))
        if not is_trial:
            if not lowest or estimate_of(lowest) < threshold * state.unit:
                return size
            # A third round means many ties, and then to choose among them would be wasted.
            below, wanted = lowest, wanted * ROUND_GROWTH if below == NO_KEY else len(work.finalists)


@helper
def _score_round(
    task: Task, work: Workspace, finalists: Array, heap: Heap, size: int, least: float
) -> tuple[int, float]:
    """Offer those that score enough; return the heap's size, and the worst of all their scores."""
    worst = np.inf
    for start in range(0, len(finalists), BATCH):
        chosen = finalists[start : start + BATCH]
        score_all(task.lists, task.documents, task.cursors, chosen, work.candidates, work.scratch)
        # Backwards, because ids often rise with document numbers, and then few ties are taken.
        for i in range(len(chosen) - 1, -1, -1):
            score = score_of(work.candidates, i, task.share)
            worst = min(worst, score)
            if score >= least:
                size = offer(heap, task.documents.ids, size, score, task.documents.first + chosen[i])
                least = max(least, _threshold(heap, size))
    return size, worst


@helper
def _is_worth_sifting(task: Task, k: int) -> bool:
    """Listed documents are all scored, unless they are many for their lists."""
    listed, postings = len(task.among.listed), 0
    for number in range(len(task.cursors)):
        postings += task.cursors[number].end - task.cursors[number].begin
    are_many = listed > FEW_PAGES * k and (listed > BATCH or listed * LISTED_COST > postings)
    return not task.among.is_listed or (are_many and postings > 0)


@helper
def _threshold(heap: Heap, size: int) -> float:
    """Return what a document must score to enter the heap."""
    return heap.scores[0] * SLACK if size == len(heap.scores) - 1 else 0.0
