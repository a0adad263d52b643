import os
import sys

import numpy as np
import pytest

from arsearch.compute.arrayfile import MAX_REQUESTS, ArrayFile, write_arrays
from arsearch.compute.mapping import release_pages

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody cut or replace a mapped file")
VALUES = np.arange(600_000)


@pytest.fixture
def stored(tmp_path):
    with (tmp_path / "arrays").open("wb") as file:
        return tmp_path / "arrays", write_arrays(file, {"values": VALUES})


def test_more_files_are_mapped_than_may_be_open(stored):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    try:
        arrays = [ArrayFile(stored[0]).array("values") for _ in range(1200)]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert {int(array[-1]) for array in arrays} == {VALUES[-1]}


def test_a_mapping_lasts_just_as_long_as_its_arrays(stored):
    import psutil

    def mappings():
        return [own for own in psutil.Process().memory_maps() if own.path == str(stored[0])]

    if sys.platform != "linux":
        pytest.skip("only Linux lists mappings")
    values = ArrayFile(*stored).array("values")[10:]
    assert mappings()[0].rss >= VALUES.nbytes
    release_pages()
    assert mappings()[0].rss == 0 and (values == VALUES[10:]).all()
    del values
    assert mappings() == []


@pytest.mark.parametrize("change", [lambda data: b"", lambda data: data[:5000], lambda data: data[::-1]])
def test_a_file_that_is_changed_in_place_is_an_error_until_it_is_restored(change, stored):
    path, file = stored[0], ArrayFile(*stored)
    data = path.read_bytes()
    path.write_bytes(change(data))
    os.utime(path, (0, 0))  # The clock may not have moved yet.
    for _ in range(2):
        with pytest.raises(ValueError):
            file.require_unchanged()
    path.write_bytes(data)
    file.require_unchanged()
    assert (file.array("values") == VALUES).all()


def test_a_file_that_is_touched_removed_or_replaced_stays_readable(stored):
    path, file = stored[0], ArrayFile(*stored)
    for change in (lambda: os.utime(path, (0, 0)), path.unlink, path.touch):
        change()
        file.require_unchanged()
        assert (file.array("values") == VALUES).all()


def test_a_large_file_is_verified_as_far_as_it_is_used(stored):
    path, checksum = stored
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    file = ArrayFile(path, checksum)
    values = file.array("values", is_checked=False)
    file.verify(values[:1000]), file.verify(values[-1000:])
    for use in (lambda: file.verify(values[299_000:301_000]), lambda: file.array("values"), file.verify):
        with pytest.raises(ValueError, match="checksum"):
            use()
    with pytest.raises(ValueError, match="checksum"):
        for _ in range(MAX_REQUESTS):
            file.verify(values[:1])
