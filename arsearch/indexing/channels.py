"""The channels: one inverted file each. Indexing, planning and ranking all ask this table."""

from collections.abc import Container, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT

NO_SECOND = -1  # In place of a second key, for a list that has one.
NO_CHANNEL = -1
SPARE_KEYS = 65  # Room after each channel's last key for the values that fill its last block.
FOLDING_FACTOR = 2_654_435_761  # A prime, above any number of keys.

CONTENT_WORDS, STOP_WORDS = 1 << pieces.CONTENT_WORD, 1 << pieces.STOP_WORD


class Source(Enum):
    """What a channel posts."""

    WORDS = auto()  # Each word of its kinds that has a key in its column.
    FIELD_WORDS = auto()  # Those outside the body, with their prominence in place of a frequency.
    NEIGHBOURS = auto()  # Two such words with no other between them, under their `folded` key.
    NOUN_PHRASES = auto()
    KEYPHRASES = auto()


class Channel(NamedTuple):
    name: str
    unit: str  # An index has the channel if it has this unit.
    column: int  # Of `analysis.pieces`: where a word's key is.
    weight: float  # In the default ranking.
    source: Source = Source.WORDS
    kinds: int = CONTENT_WORDS  # Of piece that it posts, as bits.
    has_singles: bool = True  # Whether it has lists for one key,
    has_pairs: bool = False  # and for two.
    is_level: bool = False  # Whether every content word has a key in it.
    is_alternative: bool = False  # Whether its lists score only as alternatives to a lemma.
    # Whether it decides a short query, and is mostly noise in a long one.
    is_damped: bool = False


# An exact form also matches its lemma and its root, so the three add up in that order of merit.
CHANNELS = (
    Channel("form", "form", pieces.FORM, 0.45, is_level=True),
    Channel("term", "term", pieces.TERM, 1.0, is_level=True),
    Channel("root", "root", pieces.ROOT, 1.0, is_level=True),
    Channel("second", "form", pieces.SECOND, 0.0, kinds=CONTENT_WORDS | STOP_WORDS, is_alternative=True),
    Channel("stop", "form", pieces.ROOT, 1.0, kinds=STOP_WORDS),
    # Two stop words share most documents, so their own lists leave a phrase of them too much to read.
    Channel("stop_pair", "form", pieces.ROOT, 0.0, Source.NEIGHBOURS, STOP_WORDS),
    Channel("vowels", "form", pieces.VOWELS, 0.6, is_damped=True),
    Channel("field", "term", pieces.TERM, 1.5, Source.FIELD_WORDS, is_damped=True),
    Channel("field_form", "form", pieces.FORM, 3.5, Source.FIELD_WORDS, CONTENT_WORDS | STOP_WORDS, is_damped=True),
    Channel(
        "phrase", "phrase", pieces.TERM, 0.7, Source.NOUN_PHRASES, has_singles=False, has_pairs=True, is_damped=True
    ),
    Channel("keyphrase", "keyphrase", pieces.TERM, 0.15, Source.KEYPHRASES, has_pairs=True),
)
NUMBER_OF = {channel.name: number for number, channel in enumerate(CHANNELS)}
FORM, TERM, ROOT, SECOND, STOP, STOP_PAIR, FIELD, PHRASE = map(
    NUMBER_OF.__getitem__, ("form", "term", "root", "second", "stop", "stop_pair", "field", "phrase")
)
LEVELS = tuple(number for number, channel in enumerate(CHANNELS) if channel.is_level)
# A segment keeps each piece's key in these, so that its text can be read for them.
KEYED = tuple(number for number, channel in enumerate(CHANNELS) if channel.is_level or channel.is_alternative)

# The same facts as arrays, for kernels.
COLUMN = np.array([channel.column for channel in CHANNELS])
IS_LEVEL = np.array([channel.is_level for channel in CHANNELS])
KINDS = np.array([channel.kinds for channel in CHANNELS])
HAS_SINGLES = np.array([channel.has_singles for channel in CHANNELS])
HAS_PAIRS = np.array([channel.has_pairs for channel in CHANNELS])
# The row of a segment's keys that has a channel's column.
KEY_ROW = np.array([next((row for row, own in enumerate(KEYED) if COLUMN[own] == column), ABSENT) for column in COLUMN])
# A channel's row in a segment's table of lengths. The levels count the same words, so they share one,
# and a channel without a weight needs none of its own.
_LENGTHS_FROM = [number if own.weight and not own.is_level else LEVELS[0] for number, own in enumerate(CHANNELS)]
LENGTH_ROW = np.unique(_LENGTHS_FROM, return_inverse=True)[1]
_SINGLES_BEFORE, _PAIRS_BEFORE = (np.concatenate([[0], np.cumsum(flags)]) for flags in (~HAS_PAIRS, HAS_PAIRS))


def level_among(channels: Container[int], wanted: int = TERM) -> int:
    """Return the wanted level if it is among the channels, or else the best stand-in, or NO_CHANNEL."""
    return next((channel for channel in (wanted, TERM, FORM, ROOT) if channel in channels), NO_CHANNEL)


def pair_channels(channels: Iterable[int]) -> list[int]:
    return [channel for channel in channels if CHANNELS[channel].has_pairs]


@helper
def _first_list(channel: int, span: int) -> int:
    return (int(_SINGLES_BEFORE[channel]) + int(_PAIRS_BEFORE[channel]) * span) * span


@helper
def list_number(channel: int, first: Any, second: Any, keys: int) -> Any:
    """Number the posting lists of a segment with this many keys, channel after channel.

    Here and in `list_keys`, the keys and numbers are integers or int64 arrays.
    """
    span = keys + SPARE_KEYS
    return _first_list(channel, span) + first * (span if HAS_PAIRS[channel] else 1) + second - NO_SECOND


@helper
def folded(first: int, second: int, keys: int) -> int:
    """Make one key of two. Other pairs may share it, so its list only narrows the documents down."""
    return (first * FOLDING_FACTOR + second) % keys


def list_keys(channel: int, numbers: Array, keys: int) -> tuple[Array, Array]:
    """Return the first and second keys of some numbered lists."""
    span = keys + SPARE_KEYS
    first, rest = np.divmod(numbers - _first_list(channel, span), span if HAS_PAIRS[channel] else 1)
    return first, rest + NO_SECOND


def value_range(channel: int, keys: int, documents: int) -> tuple[int, int, int]:
    """Return the values at which a channel's postings start, at which they end, and at which its filling ends."""
    start, end = (list_number(channel, key, NO_SECOND, keys) * documents for key in (0, keys))
    return start, end, _first_list(channel + 1, keys + SPARE_KEYS) * documents
