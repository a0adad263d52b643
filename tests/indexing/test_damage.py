"""A large segment is verified only as far as it is used. Small stretches make a small one act so."""

import random

import pytest
import trees
from corpora import random_document

import arsearch
from arsearch.compute import arrayfile
from arsearch.compute.kernels import pinned
from arsearch.retrieval.results.hits import hit_record


@pytest.fixture
def index(build, monkeypatch):
    for name, value in (("STRETCH", 64), ("LARGE", 1 << 14), ("MAX_REQUESTS", 10**9)):
        monkeypatch.setattr(arrayfile, name, value)
    rng = random.Random(0)
    with pinned(compiled=True):
        index = build(*(random_document(rng, f"d{i}") for i in range(600)))
        index.delete(f"d{i}" for i in range(0, 600, 9))
        yield index


def searching(text, **options):
    def search(index):
        hits = index.search(arsearch.parse_query(text), 3, **options)
        return hits.total, hits.facets("author"), [hit_record(hit) | {"text": hit.text} for hit in hits]

    return search


def test_damage_anywhere_is_an_error_or_changes_nothing(index):
    rng, (path,) = random.Random(1), index.path.glob("*.segment")
    one, other = trees.CONTENT[:2]
    uses = [searching(text) for text in (f"{one} {other}", f'"{one} {other}"', f"+{one} -{other}", f"{one[:3]}*")]
    uses += searching(one, sort="year"), searching(other, model="cosine"), lambda index: index.get("d50")
    expected, sound, unharmed = [use(index) for use in uses], path.read_bytes(), 0
    for start in rng.sample(range(len(sound)), 150):
        path.unlink()
        path.write_bytes(sound[:start] + bytes(byte ^ 0xFF for byte in sound[start : start + 40]) + sound[start + 40 :])
        with pytest.raises(arsearch.DamagedIndexError, match=path.name):
            arsearch.check_index(index.path)
        for use, result in zip(uses, expected, strict=True):
            try:
                assert use(arsearch.open_index(index.path)) == result
                unharmed += 1
            except arsearch.DamagedIndexError as error:
                assert path.name in str(error)
    assert 100 < unharmed < 900


def test_a_first_hit_reads_only_its_own_lists_and_text(index):
    opened = arsearch.open_index(index.path)
    file = opened.snapshot.parts[0].segment.file
    assert sum(file._is_sound) < 5
    assert opened.search(trees.CONTENT[0], 1)[0].snippet
    unread = file._is_sound.count(0) * arrayfile.STRETCH
    assert unread > 0.8 * sum(file.array(f"segment.{name}").nbytes for name in ("postings.data", "text.tokens"))
