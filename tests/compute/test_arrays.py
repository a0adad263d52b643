import os
import random
import subprocess
import sys

import numpy as np
import pytest

from arsearch.compute.bits import pack, unpack
from arsearch.compute.intrinsics import LANES, WIDEST_LANE, agreeing, at_least, count_packed, lanes_of, unpack_lanes
from arsearch.compute.kernels import kernel, pinned
from arsearch.compute.sets import count_flagged, flagged
from arsearch.compute.strings import ABSENT, Strings
from arsearch.compute.threads import feed
from arsearch.indexing.lengths import Lengths, least_size
from arsearch.indexing.postings import BLOCK, concatenate, pack_postings, read_range
from arsearch.retrieval.matching.lists import NO_FLAGS, PLACE, Lists, find_all
from arsearch.retrieval.matching.sets import list_documents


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
        assert count_flagged(mask) == mask.sum()


def packed(values, count, end):
    return concatenate([pack_postings(np.sort(values[:count]), end)])


@kernel
def use_lanes(data, width, lanes, tags, least):
    unpack_lanes(data, 3 * width, width, -5, lanes)
    return at_least(data, 7, least), agreeing(tags, 6, 2)


@pytest.mark.parametrize("width", range(WIDEST_LANE + 1))
def test_vector_instructions_do_what_numpy_does(width, both_ways):
    rng = np.random.default_rng(width)
    values, tags = rng.integers(0, 1 << width, 24 + LANES, dtype=np.int32), rng.integers(0, 9, LANES, dtype=np.uint32)
    data, lanes = pack(values, width), lanes_of(np.int32)
    flags = [[bits >> i & 1 for i in range(LANES)] for bits in use_lanes(data, width, lanes, tags, 130)]
    assert lanes.tolist() == (values[24:] - 5).tolist()
    assert flags == [(data[7 : 7 + LANES] >= 130).tolist(), (tags & 6 == 2).tolist()]


@kernel
def counting(data, width, most):
    return count_packed(data, 0, width, most)


@pytest.mark.parametrize("width", range(WIDEST_LANE + 1))
def test_counting_packed_integers_does_what_numpy_does(width, both_ways):
    values = np.sort(np.random.default_rng(width).integers(0, 1 << width, LANES, dtype=np.int32))
    data, limits = pack(values, width), [*values.tolist(), *(values + 1).tolist()]
    assert [counting(data, width, most) for most in limits] == values.searchsorted(limits, "right").tolist()


finding = kernel(find_all)


@kernel
def listing(lists, places, lanes, out):
    return list_documents(lists, places[0], lanes, out)


@pytest.mark.parametrize("gap", [1, 1 << 12, 1 << 20, 1 << 45])
def test_seeking_and_reading_find_just_the_postings_that_a_list_has(gap, both_ways):
    rng, size = np.random.default_rng(gap), 900
    members = [np.sort(rng.choice(size, count, replace=False)) for count in (3, 700, 1, 64, 130, 900, 2)]
    origins = [number * gap * size for number in range(len(members))]
    values = np.concatenate([own + origin for own, origin in zip(members, origins, strict=True)])
    postings = packed(values, len(values), origins[-1] + size + BLOCK)
    lists = Lists(0, size, Strings.of([]), postings, postings, np.zeros(0, np.int64), NO_FLAGS)
    ends = BLOCK + np.cumsum([0, *map(len, members)])
    places = np.array([(origin, *ends[at : at + 2], False) for at, origin in enumerate(origins)], PLACE)
    for number, own in enumerate(members):
        out = np.empty(size, np.int64)
        assert out[: listing(lists, places[number:], lanes_of(np.int32), out)].tolist() == own.tolist()
        sought, found = np.array([rng.choice(own), rng.integers(size)]), np.empty((len(members), 2), np.int64)
        finding(lists, places, sought, found.ravel())
        postings_of = [
            dict(zip(own.tolist(), range(end, 10**9), strict=False))
            for own, end in zip(members, ends[:-1], strict=True)
        ]
        assert found.tolist() == [[own.get(document, ABSENT) for document in sought.tolist()] for own in postings_of]


@pytest.mark.parametrize("count", [0, 1, BLOCK - 1, BLOCK, 900])
@pytest.mark.parametrize("spread", [50, 1 << 20, 1 << 61])
def test_postings_read_back_any_range_with_repeats_counted(count, spread, both_ways):
    rng = np.random.default_rng(count)
    values = rng.integers(0, spread, count + BLOCK)
    distinct, counts = np.unique(values[:count], return_counts=True)
    postings = packed(values, count, spread + BLOCK)
    for start, limit in [(0, spread), *np.sort(rng.integers(0, spread, (8, 2))).tolist()]:
        rows = [row for chunk in read_range(postings, start, limit, chunk=100) for row in np.transpose(chunk).tolist()]
        assert rows == [[value, tf] for value, tf in zip(distinct, counts, strict=True) if start <= value < limit]


@pytest.mark.parametrize("longest", [1, 300, 100_000, 50_000_000])
def test_lengths_read_back_and_their_bytes_are_a_little_shorter(longest, both_ways):
    table = (np.random.default_rng(longest).random((3, 97)) ** 4 * longest).astype(np.int32)
    lengths = Lengths.of(table)
    assert lengths.of_documents(np.arange(97)).tolist() == table.tolist()
    for length, coarse in zip(table.ravel().tolist(), lengths.coarse.tolist(), strict=False):
        assert min(length - 1 - length / 16, 1e6) < least_size(coarse) <= length


def test_feed_keeps_order_and_passes_on_failures():
    seen = []
    feed(seen.append, range(50))
    assert seen == list(range(50))
    with pytest.raises(ZeroDivisionError):
        feed(lambda item: 1 / item, range(-20, 20))


@pytest.mark.parametrize(("name", "features"), [("generic", ""), ("haswell", "+avx2")])
def test_vector_instructions_on_older_processors(name, features):
    import llvmlite.binding

    if features and not llvmlite.binding.get_host_cpu_features().get(features[1:]):
        pytest.skip(f"this processor lacks {features}")
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "compiled and (what_numpy_does or seeking)"]
    subprocess.run(command, env=os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}, check=True)
