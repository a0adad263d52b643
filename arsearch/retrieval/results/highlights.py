"""Mark where a query's words and phrases stand in a document, by the rules that matched it."""

from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, Row, expect, helper, kernel, mode
from arsearch.retrieval.matching.reading import NO_CHUNK, Reader, is_in_scope, next_occurrence, next_word
from arsearch.retrieval.query.plan import IS_ALTERNATIVE, IS_LOOSE, IS_MARKED, LEAVES, WORDS, Plan

MARK_BITS = 62  # Further words and phrases are searched for, but not highlighted.


class Marks(NamedTuple):
    """A document's, by position from its first token, and by span from its first."""

    first_span: int
    bits: Array  # int64: a bit for each word or phrase of the query that starts here
    lengths: Array  # int32: the tokens of the longest of them
    in_span: Array  # int64[2, spans]: the bits that a span has, and those that it has by more than a root


def mark(reader: Reader, plan: Plan, document: int, is_strict: bool = False) -> Marks:
    """A strict marking has every word of the query, and only where it matches."""
    text = reader.text
    first, stop = text.first_spans.item(document), text.first_spans.item(document + 1)
    tokens = text.bounds.item(stop) - text.bounds.item(first)
    if not mode.compiled:
        expect(tokens * plan.sizes.item(WORDS) * 3e-6)
    marks = Marks(first, np.zeros(tokens, np.int64), np.zeros(tokens, np.int32), np.zeros((2, stop - first), np.int64))
    _mark(reader, plan, marks, is_strict)
    return marks


@kernel
def _mark(reader: Reader, plan: Plan, marks: Marks, is_strict: bool) -> None:
    count, reader.chunk.start[0] = 0, NO_CHUNK
    for number in range(plan.sizes[LEAVES]):
        leaf = plan.leaves[number]
        is_loose = leaf.role & IS_LOOSE != 0
        count -= leaf.role & IS_ALTERNATIVE != 0 and count > 0
        for word in range(leaf.first_word, leaf.end_word if is_loose else leaf.first_word + 1):
            if leaf.role & IS_MARKED and (count < MARK_BITS or is_strict):
                for span in range(marks.in_span.shape[1]):
                    if is_in_scope(reader, leaf, marks.first_span + span):
                        _mark_span(reader, plan, leaf, word, marks, span, 1 << (count % MARK_BITS), is_strict)
                count += 1


@helper
def _mark_span(
    reader: Reader, plan: Plan, leaf: Row, word: int, marks: Marks, span: int, bit: int, is_strict: bool
) -> None:
    """A loose word is sought by its root only where it is not found otherwise, and so is the reason for the hit."""
    bounds, is_loose = reader.text.bounds[marks.first_span :], leaf.role & IS_LOOSE != 0
    end_choice = 0
    if is_loose:
        end_choice = plan.words[word].end_matching if is_strict else plan.words[word].end_shown
    for attempt in range(2):
        position, stop = bounds[span], bounds[span + 1] - 1
        while position < stop:
            if is_loose:
                position = last = next_word(reader, plan, plan.words[word : word + 1], end_choice, position, stop)
            else:
                position, last = next_occurrence(reader, plan, leaf, position, stop)
            if position < stop:
                at = position - bounds[0]
                marks.bits[at] |= bit
                marks.lengths[at] = max(marks.lengths[at], last - position + 1)
                marks.in_span[0, span] |= bit
                marks.in_span[1, span] |= bit * (attempt == 0)
            position = last + 1
        if is_strict or not is_loose or marks.in_span[0, span] & bit or end_choice == plan.words[word].end_choice:
            break
        end_choice = plan.words[word].end_choice
