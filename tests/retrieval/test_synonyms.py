import pytest
from click.testing import CliRunner

import arsearch
from arsearch.cli import main
from arsearch.compute.kernels import pinned
from arsearch.indexing import synonyms
from arsearch.indexing.synonyms import read_synonyms

GROUPS = (("جوال", "موبايل", "هاتف محمول"), ("سيارة", "عربة"))
TEXTS = ["اشتريت جوالا جديدا", "الموبايل الجديد", "سعر الهاتف المحمول", "هاتف ثابت وحاسوب محمول", "سيارة جديدة"]


@pytest.fixture(autouse=True)
def interpreted():
    with pinned(compiled=False):
        yield


def found(index, text, **options):
    return "".join(sorted(hit.id for hit in index.search(arsearch.parse_query(text), **options)))


@pytest.mark.parametrize(
    ("typed", "by_any", "by_all"),
    [
        ("جوال", "012", "012"),
        ("بالجوال", "012", "012"),
        ("هاتف محمول", "0123", "0123"),
        ("الهواتف المحمولة سعر", "0123", "2"),
        ("هاتف، محمول", "23", "23"),
        ("جوال جديد", "0124", "01"),
        ("+موبايل", "012", "012"),
        ("جديد -جوال", "4", "4"),
        ("جوال AND جديد", "01", "01"),
        ("عربة OR موبايل", "0124", "0124"),
        ("+(جوال سعر)", "012", "2"),
        ("جديد -(هاتف محمول)", "4", "4"),
        ("text:عربة", "4", "4"),
        ('"جوال"', "0", "0"),
        ("=الموبايل", "1", "1"),
        ("عربة", "4", "4"),  # No document has it, and yet it is not corrected.
        ("الموبايا", "012", "012"),  # A correction has synonyms too.
    ],
)
def test_matches(build, typed, by_any, by_all):
    index = build(*TEXTS, synonyms=GROUPS)
    assert (found(index, typed), found(index, typed, match="all")) == (by_any, by_all)


def test_the_typed_word_comes_first_and_a_synonym_is_highlighted(build):
    index = build("جوال قديم", "موبايل قديم", "هاتف محمول", synonyms=GROUPS)
    for typed, first in (("جوال", "0"), ("موبايل", "1"), ("هاتف محمول", "2")):
        hits = index.search(typed)
        assert (hits[0].id, hits.total, hits.notes) == (first, 3, [])
        assert all(hit.highlights for hit in hits)
    assert found(index, "جوال", unit="term") == "0"


def test_a_long_query_is_widened_only_so_far(build):
    assert build(*TEXTS, synonyms=GROUPS).search("جوال و " * 400).total == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("separator", [", ", "،", ";", "\t", " | ", '","'])
def test_a_file_as_people_save_it(tmp_path, encoding, separator):
    lines = ["# مرادفات المتجر، للبحث", "المرادفات", *(separator.join([*group, ""]) for group in GROUPS), "", separator]
    (path := tmp_path / "synonyms.csv").write_bytes("\r\n".join(lines).encode(encoding))
    assert read_synonyms(path) == GROUPS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("جوال موبايل\nسيارة عربة", "commas"),
        ("جوال, موبايل\nعربة => سيارة", "synonyms.txt:2"),
        ("جوال, " + "كلمة " * 50, "synonyms.txt:1"),
        ("جوال, موبايل\n" * 100, "limit of 1,000"),
    ],
)
def test_a_bad_file_changes_nothing(build, tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(synonyms, "MAX_CHARACTERS", 1000)
    index = build(*TEXTS, synonyms=GROUPS)
    (path := tmp_path / "synonyms.txt").write_text(text, "utf-8")
    with pytest.raises(arsearch.InputError, match=cause):
        index.set_synonyms(path)
    assert found(arsearch.open_index(index.path), "جوال") == "012"


@pytest.mark.parametrize("given", [5, [5], [["جوال", None]], {"جوال": "موبايل"}, "missing.txt"])
def test_bad_groups(given):
    with pytest.raises(arsearch.InputError):
        read_synonyms(given)


def test_they_last_through_commits_until_they_are_replaced(build):
    index = build(*TEXTS)
    assert found(index, "جوال") == "0"
    index.set_synonyms(GROUPS)
    index.add([{"id": "5", "text": "موبايل"}])
    assert found(index, "جوال") == found(arsearch.open_index(index.path), "جوال") == "0125"
    index.set_synonyms([])
    assert found(index, "جوال") == "0"


def test_the_commands(tmp_path):
    def run(*words):
        result = CliRunner().invoke(main, [*map(str, words), "--index", str(tmp_path / "index")])
        assert result.exit_code == 0, result.output
        return found(arsearch.open_index(tmp_path / "index"), "جوال")

    source, first, second = tmp_path / "shop.csv", tmp_path / "first.txt", tmp_path / "second.txt"
    source.write_text("id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(TEXTS)), "utf-8")
    first.write_text("جوال, موبايل", "utf-8")
    second.write_text("جوال, هاتف محمول", "utf-8")
    assert run("index", source) == "0"
    assert run("index", source, "--synonyms", first) == "01"  # Though no source has changed.
    assert run("index", source) == run("rebuild") == "01"
    assert run("rebuild", "--synonyms", second) == "02"
