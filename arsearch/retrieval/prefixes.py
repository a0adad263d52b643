"""Find the pieces whose form starts with a prefix, before or after its proclitics."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arsearch.analysis import pieces
from arsearch.analysis.grammar import PROCLITIC_LENGTH
from arsearch.analysis.morphology import PROCLITIC_FLAGS
from arsearch.compute.kernels import Array
from arsearch.indexing.segment import Segment
from arsearch.indexing.units import FORM

ARTICLE = "ال"


class Openings(NamedTuple):
    """The first eight bytes of each piece's form, and of its host. They rule nearly all pieces out at once."""

    of_form: Array  # uint64
    of_host: Array


_openings: WeakKeyDictionary[Segment, Openings] = WeakKeyDictionary()


def pieces_starting_with(segment: Segment, prefix: str) -> Array:
    """Return 1 for each such piece, and 0 for the others (int32)."""
    if segment not in _openings:
        padded = np.concatenate([segment.keys.data, np.zeros(8, np.uint8)])
        eights = sliding_window_view(padded, 8).view("<u8")[:, 0]
        _openings[segment] = Openings(*(eights[_spans(segment, slice(None), is_host)[0]] for is_host in (False, True)))
    flags = np.zeros(len(segment.text.kinds), np.int32)
    flags[_beginning(segment, prefix, is_host=False)] = flags[_beginning(segment, prefix, is_host=True)] = 1
    if prefix.startswith(ARTICLE):  # It is not always written whole, as in للأندلس.
        hosts = _beginning(segment, prefix.removeprefix(ARTICLE), is_host=True)
        flags[hosts[PROCLITIC_FLAGS[_proclitics(segment, hosts)] & pieces.HAS_ARTICLE != 0]] = 1
    return flags


def _proclitics(segment: Segment, chosen: Array | slice) -> Array:
    return segment.text.clitics[chosen] >> pieces.ENCLITIC_BITS


def _spans(segment: Segment, chosen: Array | slice, is_host: bool) -> tuple[Array, Array]:
    """Return where the pieces' forms, or their hosts, start and stop in the keys' data."""
    keys, offsets = segment.text.keys[FORM, chosen], segment.keys.offsets
    return offsets[keys] + (2 * PROCLITIC_LENGTH[_proclitics(segment, chosen)] if is_host else 0), offsets[keys + 1]


def _beginning(segment: Segment, prefix: str, is_host: bool) -> Array:
    wanted = prefix.encode()
    opening, mask = int.from_bytes(wanted[:8], "little"), (1 << 8 * len(wanted[:8])) - 1
    found = np.flatnonzero(_openings[segment][is_host] & np.uint64(mask) == np.uint64(opening))
    starts, stops = _spans(segment, found, is_host)
    kept = np.flatnonzero((segment.text.kinds[found] >= pieces.STOP_WORD) & (stops - starts >= len(wanted)))
    for at in range(8, len(wanted)):
        kept = kept[segment.keys.data[starts[kept] + at] == wanted[at]]
    return found[kept]
