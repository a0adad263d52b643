"""Compute a posting list for each leaf that no stored list serves: a prefix, or a level that is not indexed.

From then on it is a list like any other, to be intersected and scored.
"""

import functools
from collections.abc import Sequence

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.sets import counted, distinct, flagged
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import FORM, KEY_ROW, NO_SECOND, ROOT, TERM, list_number
from arsearch.indexing.postings import (
    BLOCK,
    BLOCK_BITS,
    Postings,
    concatenate,
    count_up_to,
    offset_in,
    pack_postings,
    tf_in,
)
from arsearch.indexing.segment import Segment
from arsearch.retrieval.matching.lists import Lists, Places
from arsearch.retrieval.matching.pieces import content_pieces
from arsearch.retrieval.matching.prefixes import pieces_starting_with
from arsearch.retrieval.matching.reading import MAX_COUNT, Reader, count_occurrences, count_pieces
from arsearch.retrieval.query.plan import PREFIX_ROW, SEARCHED_FIELDS, Plan
from arsearch.retrieval.query.resolving import Resolved


def with_computed_lists(parts: Sequence[Lists], resolved: Resolved, plan: Plan, places: Places) -> list[Lists]:
    """Return the parts' lists with the plan's computed ones, whose places and df are filled in."""
    leaves, result = np.flatnonzero(plan.leaves["clause"] != ABSENT).tolist(), []
    levels = [level for level in (FORM, TERM, ROOT) if level in resolved.context.indexed]
    for lists, part in zip(parts, resolved.context.fields.parts, strict=True):
        segment, packed, begin = part.segment, list[Postings](), BLOCK
        reader = Reader.of(segment, resolved.scopes, places, lists.part)
        stride = (BLOCK // segment.size + 3) * segment.size  # Whole lists, with room for the filling of a block.
        for leaf in leaves:
            counts, clause = _counts(segment, reader, levels, plan, leaf), plan.leaves["clause"][leaf]
            counts[part.deleted] = 0
            documents, origin = flagged(counts), len(packed) * stride
            packed.append(_packed(segment, documents, counts, origin))
            places.lists[lists.part, clause] = origin, begin, begin + len(documents), True
            plan.clauses["df"][clause] += len(documents)
            begin += BLOCK * len(packed[-1].firsts)
        result.append(lists._replace(computed=concatenate(packed)))
    return result


def matching_pieces(segment: Segment, plan: Plan, keys: Array, word: np.void) -> Array:
    """Return the content words that are a word of a plan. `keys` are the plan's in the segment."""
    found = [np.zeros(0, np.int64)]
    for row, key, *_ in plan.choices[word["first_choice"] : word["end_matching"]].tolist():
        if row == PREFIX_ROW:
            found.append(pieces_starting_with(segment, plan.keys, key))
        elif keys[key] != ABSENT:
            found.append(content_pieces(segment, row, keys[key : key + 1]))
    return distinct(np.concatenate(found))


def tally(segment: Segment, channel: int, keys: Array) -> Array:
    """Return how often each document has any of some keys in a channel. It stops at 255."""
    counts = np.zeros(segment.size, np.uint8)
    origins = list_number(channel, keys.astype(np.int64), NO_SECOND, segment.keys.length) * segment.size
    expect(len(origins) * (40e-6 + segment.size * 5e-9))
    _tally(segment.contents.postings, origins - 1, np.empty(BLOCK, np.int64), counts)
    return counts


def _counts(segment: Segment, reader: Reader, levels: list[int], plan: Plan, number: int) -> Array:
    """Count a leaf in each document: by the lists of the indexed levels where they can tell, and else by reading."""
    leaf = plan.leaves[number]
    words, is_scoped = plan.words[leaf["first_word"] : leaf["end_word"]], leaf["scope"] != SEARCHED_FIELDS
    content = [matching_pieces(segment, plan, reader.keys, word) for word in words if not word["is_stop"]]
    is_posted = not is_scoped or segment.is_searched[reader.scopes.reshape(-1, reader.fields)[leaf["scope"]]].all()
    if not (levels and content and is_posted):
        counts, unsure = np.zeros(segment.size, np.uint8), np.arange(segment.size)
    elif len(words) > 1 or is_scoped:
        counts, unsure = np.zeros(segment.size, np.uint8), _may_have(segment, levels[:1], content)
    else:
        counts, others = _count_by_keys(segment, levels[0], content[0])
        if len(others):
            count_pieces(reader, content[0], _may_have(segment, levels[:2], [others]), counts)
        return counts
    if len(unsure):
        count_occurrences(reader, plan, number, unsure, counts)
    return counts


def _may_have(segment: Segment, levels: list[int], words: list[Array]) -> Array:
    """Return the documents that have, at each level, the key of one of each word's pieces."""
    keys = ((level, distinct(segment.piece_keys(level).take(pieces))) for level in levels for pieces in words)
    return flagged(functools.reduce(np.logical_and, (tally(segment, *own) != 0 for own in keys)))


def _count_by_keys(segment: Segment, level: int, pieces: Array) -> tuple[Array, Array]:
    """Count some pieces' keys in each document. Also return the other pieces that this counts, such as misspellings."""
    keys, sharing = counted(segment.piece_keys(level).take(pieces))
    others = keys[sharing != segment.derived(_pieces_per_key, level).take(keys)]
    if len(others):
        others = content_pieces(segment, KEY_ROW[level], others)
        others = others[pieces.take(pieces.searchsorted(others), mode="clip") != others]
    return tally(segment, level, keys), others


def _pieces_per_key(segment: Segment, channel: int) -> Array:
    keys = segment.piece_keys(channel)[segment.text.kinds == CONTENT_WORD]
    return np.bincount(keys, minlength=segment.keys.length).astype(np.int32)


def _packed(segment: Segment, documents: Array, counts: Array, origin: int) -> Postings:
    expect(len(documents) * 4e-6)
    return pack_postings(documents + origin, origin + segment.size + BLOCK + 1, counts.take(documents).astype(np.int32))


@kernel
def _tally(postings: Postings, before: Array, begins: Array, counts: Array) -> None:
    """Each list starts just after one of the values `before`. Most are short, so their ends are not sought."""
    for start in range(0, len(before), BLOCK):
        some = before[start : start + BLOCK]
        count_up_to(postings, some, begins)
        for i in range(len(some)):
            first, origin = begins[i] >> BLOCK_BITS, some[i] + 1
            for block in range(first, len(postings.layouts)):
                layout, base = postings.layouts[block], postings.firsts[block] - origin
                for at in range(begins[i] & (BLOCK - 1) if block == first else 0, BLOCK):
                    document = base + offset_in(postings.data, layout, at)
                    if document >= len(counts):
                        break
                    counts[document] = min(counts[document] + tf_in(postings.data, layout, at), MAX_COUNT)
                if postings.firsts[block + 1] - origin >= len(counts):
                    break
