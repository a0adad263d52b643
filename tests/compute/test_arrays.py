import random

import numpy as np
import pytest

from arsearch.compute.bits import pack, unpack
from arsearch.compute.kernels import kernel, pinned
from arsearch.compute.sets import flagged
from arsearch.compute.strings import ABSENT, Strings
from arsearch.compute.threads import feed
from arsearch.indexing.postings import BLOCK, concatenate, count_repeats, extremes, find_all, pack_postings, read_range


@pytest.mark.parametrize("seed", range(3))
def test_a_string_table_behaves_as_a_dict(seed, both_ways):
    rng, numbers, table = random.Random(seed), {}, Strings.with_room(0, 0)
    for _ in range(5):
        items = [rng.randbytes(rng.choice([0, 1, 1, 2, 9])) for _ in range(200)]
        assert table.numbers_of(Strings.of(items)).tolist() == [numbers.get(item, ABSENT) for item in items]
        table, found = table.add_all(Strings.of(items))
        assert found.tolist() == [numbers.setdefault(item, len(numbers)) for item in items]
    assert [table.raw(number) for number in range(table.length)] == list(numbers)


def test_a_table_that_was_filled_interpreted_is_read_compiled():
    rng = random.Random(0)
    items = Strings.of(list({rng.choice([rng.randbytes(size), b"\xff" * size]) for size in [*range(40)] * 9}))
    with pinned(compiled=False):
        table = items.searchable()
    with pinned(compiled=True):
        assert table.numbers_of(items).tolist() == list(range(items.length))


@pytest.mark.parametrize("width", [1, 7, 20, 31])
def test_packed_integers_read_back(width, both_ways):
    values = np.random.default_rng(width).integers(0, 1 << width, 300, dtype=np.int32)
    assert unpack(pack(values, width), width, 17, 300).tolist() == values[17:].tolist()


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 1000])
@pytest.mark.parametrize("density", [0, 0.02, 0.5, 1])
def test_flags_are_listed_as_numpy_lists_them(size, density):
    mask = np.random.default_rng(size).random(size) < density
    with pinned(compiled=True):
        assert flagged(mask).tolist() == np.flatnonzero(mask).tolist()


def packed(values, count, end, lengths):
    count, frequencies = count_repeats(values, count)
    return concatenate([pack_postings(values, frequencies, count, end, lengths)])


@pytest.mark.parametrize("spread", [400, 1 << 20, 1 << 61])
def test_seeking_finds_just_the_postings_that_there_are(spread, both_ways):
    rng = np.random.default_rng(spread)
    values = rng.integers(0, spread, 300 + BLOCK)
    distinct, sought = np.unique(values[:300]).tolist(), rng.permutation(np.append(values, values[:50] + 1))
    postings, found = packed(values, 300, spread + BLOCK + 1, np.ones(7, np.int32)), np.empty(len(sought), np.int64)
    kernel(find_all)(postings, 0, BLOCK, BLOCK + len(distinct), sought, found)
    assert found.tolist() == [BLOCK + distinct.index(one) if one in distinct else ABSENT for one in sought.tolist()]


@pytest.mark.parametrize("count", [0, 1, BLOCK - 1, BLOCK, 900])
@pytest.mark.parametrize("spread", [50, 1 << 20, 1 << 61])
def test_postings_read_back_any_range_with_repeats_counted(count, spread, both_ways):
    rng = np.random.default_rng(count)
    values = rng.integers(0, spread, count + BLOCK)
    distinct, counts = np.unique(values[:count], return_counts=True)
    postings = packed(values, count, spread + BLOCK, np.ones(7, np.int32))
    for start, limit in [(0, spread), *np.sort(rng.integers(0, spread, (8, 2))).tolist()]:
        rows = [row for chunk in read_range(postings, start, limit, chunk=100) for row in np.transpose(chunk).tolist()]
        assert rows == [[value, tf] for value, tf in zip(distinct, counts, strict=True) if start <= value < limit]


@pytest.mark.parametrize("longest", [3, 300, 100_000])
def test_a_block_bounds_its_postings(longest, both_ways):
    rng = np.random.default_rng(longest)
    lengths = rng.integers(1, longest, 97, dtype=np.int32)
    values = (rng.random(3000 + BLOCK) ** 4 * 9700).astype(np.int64)
    postings = packed(values, 3000, 9700 + BLOCK, lengths)
    ((values, tfs),) = read_range(postings, 0, 9700)
    for at, (value, tf) in enumerate(zip(values, tfs, strict=True)):
        max_tf, spacing = extremes(postings.layouts[1 + at // BLOCK])
        assert tf <= max_tf and lengths[value % 97] / tf >= spacing


def test_feed_keeps_order_and_passes_on_failures():
    seen = []
    feed(seen.append, range(50))
    assert seen == list(range(50))
    with pytest.raises(ZeroDivisionError):
        feed(lambda item: 1 / item, range(-20, 20))
