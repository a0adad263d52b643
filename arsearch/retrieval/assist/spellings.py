"""The collection's forms that a typed one may stand for, each with the cost in nats of typing it so.

Every form of every segment is considered, so the result does not depend on how the index is segmented.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis.keyboards import CONFUSIONS
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.sets import distinct
from arsearch.compute.strings import Strings
from arsearch.indexing.channels import FORM
from arsearch.indexing.segment import Segment
from arsearch.retrieval.assist.usage import Usage, occurrences, used_forms
from arsearch.retrieval.matching.prefixes import pieces_starting_with

LETTERS_FOR_ONE_EDIT, LETTERS_FOR_TWO_EDITS, LETTERS_TO_COMPLETE, MAX_LETTERS = 3, 7, 3, 40
LIKELY_EDIT, OTHER_EDIT, TWO_EDITS, OTHER_PROCLITIC = 4.5, 7.0, 12.0, 4.0
UNFINISHED = 1.0
ARTICLE = "ال"


class _Outlines(NamedTuple):
    """A segment's forms, the shortest first."""

    keys: Array
    letters: Array  # int64: see `_outline`
    starts: Array  # Where those of each length start.


def near_spellings(usages: Sequence[Usage], form: str) -> dict[str, float]:
    """A swap is one edit. If one edit reaches no live word, try two, and the word with or without its article."""
    if not form.isalpha() or not LETTERS_FOR_ONE_EDIT <= len(form) <= MAX_LETTERS:
        return {}
    near = _within(usages, form, 1)
    if any(occurrences(usages, list(near))):
        return near
    near = _within(usages, form, 2) if len(form) >= LETTERS_FOR_TWO_EDITS else {}
    other = form.removeprefix(ARTICLE) if form.startswith(ARTICLE) else ARTICLE + form
    if not form.isascii() and min(len(form), len(other)) > LETTERS_FOR_ONE_EDIT:
        near |= {meant: cost + OTHER_PROCLITIC for meant, cost in _within(usages, other, 1).items()}
    return near


def endings(usages: Sequence[Usage], form: str) -> dict[str, float]:
    """Return the forms that start with an unfinished one, before or after their proclitics."""
    if not form.isalpha() or len(form) < LETTERS_TO_COMPLETE:
        return {}
    prefix, whole = Strings.of([form.encode()]), set[str]()
    for segment in (usage.segment for usage in usages):
        whole.update(_texts(segment, distinct(segment.piece_keys(FORM)[pieces_starting_with(segment, prefix, 0)])))
    return {meant: UNFINISHED + OTHER_PROCLITIC * (not meant.startswith(form)) for meant in whole}


def _within(usages: Sequence[Usage], form: str, edits: int) -> dict[str, float]:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    own, alike = _outline(Strings.of([form.encode()]), np.zeros(1, np.int32))[1], list[str]()
    for usage in usages:
        keys, letters, starts = usage.segment.derived(_outlines)
        low, high = starts[len(form) - edits], starts[min(len(form), MAX_LETTERS) + edits + 1]
        # An edit takes away at most one letter, and brings at most one.
        (places,) = (np.bitwise_count(own ^ letters[low:high]) <= 2 * edits).nonzero()
        some = letters[low:high][places]
        places = places[np.maximum(np.bitwise_count(some & ~own), np.bitwise_count(own & ~some)) <= edits]
        alike += _texts(usage.segment, keys[low:high][places])
    return {
        meant: TWO_EDITS if distance > 1 else _edit_cost(form, meant)
        for meant, distance, _ in extract(form, alike, scorer=OSA.distance, score_cutoff=edits, limit=None)
        if meant.isalpha()
    }


def _edit_cost(typed: str, meant: str) -> float:
    """Likely slips are to drop, double or swap letters, and to hit a key or write a sound next to the right one."""
    at = next((at for at, letter in enumerate(typed) if letter != meant[at : at + 1]), len(typed))
    if len(typed) > len(meant):
        beside = typed[max(at - 1, 0) : at] + typed[at + 1 : at + 2]
        is_likely = typed[at] in beside + "اوي" or any((typed[at], letter) in CONFUSIONS for letter in beside)
    else:
        is_likely = typed[at + 1 :] != meant[at + 1 :] or (typed[at : at + 1], meant[at : at + 1]) in CONFUSIONS
    return LIKELY_EDIT if is_likely or len(typed) < len(meant) else OTHER_EDIT


def _texts(segment: Segment, keys: Array) -> list[str]:
    return segment.keys.lines(keys).split("\n")[:-1]


def _outlines(segment: Segment) -> _Outlines:
    keys = used_forms(segment)
    lengths, letters = _outline(segment.keys, keys)
    order = np.argsort(lengths, kind="stable")
    return _Outlines(keys[order], letters[order], lengths[order].searchsorted(np.arange(MAX_LETTERS + 4)))


def _outline(forms: Strings, keys: Array) -> tuple[Array, Array]:
    """Return some forms' lengths, and the sets of their letters as bits."""
    lengths, letters = np.empty(len(keys), np.uint8), np.empty(len(keys), np.int64)
    expect(len(keys) * 10e-6)
    _fill_outlines(forms, keys, lengths, letters)
    return lengths, letters


@kernel
def _fill_outlines(forms: Strings, keys: Array, lengths: Array, letters: Array) -> None:
    """A letter's bit comes from its last byte, which tells Arabic letters apart."""
    for i in range(len(keys)):
        length, bits, stop = 0, 0, forms.offsets[keys[i] + 1]
        for at in range(forms.offsets[keys[i]], stop):
            if at + 1 == stop or (forms.data[at + 1] & 0xC0) != 0x80:
                length += 1
                bits |= 1 << (int(forms.data[at]) % 63)
        lengths[i], letters[i] = min(length, 2 * MAX_LETTERS), bits
