"""A cursor is a weighed clause with its list in one segment: all that scoring needs to know of it."""

from typing import NamedTuple

from arsearch.compute.kernels import Array, Row, helper
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import LENGTH_ROW
from arsearch.indexing.lengths import Lengths, length_of
from arsearch.retrieval.matching.lists import PLACE_FIELDS, Lists, Places
from arsearch.retrieval.query.plan import Plan, record
from arsearch.retrieval.ranking.best import Ids
from arsearch.retrieval.ranking.weights import Scorer, cosine_idf

# A posting adds factor × tf / (saturation × tf + base + scale × size), which is at most `weight`. The sizes are in a
# `row` of their table. `bound` is the most that this cursor and all later ones add. `block` is the last that was read.
# It has a PLACE's fields, but not first, where numba would warn that it is one.
CURSOR = record(f"row words group block {PLACE_FIELDS}", "weight factor saturation base scale bound")


class Documents(NamedTuple):
    """What scoring needs to know of a segment's documents. Their size is a length, or for the cosine a norm."""

    first: int  # The snapshot's number for the first of them.
    ids: Ids
    lengths: Lengths
    norms: Array  # float32, channel after channel; empty for BM25
    coarse_sizes: Array


class Among(NamedTuple):
    """The documents that may be offered: those listed, or else those with some clause that are allowed."""

    is_listed: bool
    listed: Array  # int64
    allowed: Array  # bool, or empty if all are


@helper
def open_cursors(scorer: Scorer, lists: Lists, plan: Plan, places: Places, query: Row, cursors: Array) -> int:
    """Open a cursor for each of a weighed query's clauses that the segment has, in order; return how many."""
    count = 0
    for position in range(query.first_clause, query.end_scored):
        number = plan.clauses[position].order
        clause, place, cursor = plan.clauses[number], places.lists[lists.part][number], cursors[count]
        if place.begin < place.end:
            policy = scorer.policy[clause.unit]
            cursor.origin, cursor.begin, cursor.end = place.origin, place.begin, place.end
            cursor.is_computed, cursor.words, cursor.group = place.is_computed, clause.words, clause.group
            cursor.weight = cursor.factor = clause.weight
            cursor.saturation, cursor.base, cursor.scale = 1.0, policy.base, policy.slope
            cursor.row, cursor.block = int(LENGTH_ROW[clause.unit]), 0
            if scorer.is_cosine:
                idf = cosine_idf(scorer.documents, clause.df)
                cursor.factor, cursor.scale, cursor.row = clause.weight * idf, 1.0, clause.unit
                # A computed list is no part of the norms, so it may add more than its weight unless its tf is tempered.
                cursor.saturation = idf if place.is_computed else 0.0
            count += 1
    bound, after_group, group = 0.0, 0.0, ABSENT
    for number in range(count - 1, -1, -1):
        cursor = cursors[number]
        after_group, group = after_group if cursor.group == group else bound, cursor.group
        cursor.bound = bound = max(bound, after_group + cursor.weight)
    return count


@helper
def size_of(documents: Documents, count: int, row: int, document: int) -> float:
    """Return the size of one of a segment's `count` documents."""
    if len(documents.norms):
        return 1.0 * documents.norms[row * count + document]
    return 1.0 * length_of(documents.lengths, row, document)


@helper
def share_kept(words: int, share: float) -> float:
    """A document with just one of the query's words keeps only a share of its score."""
    return 1.0 if words & (words - 1) else share
