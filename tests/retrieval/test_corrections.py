import pickle
import random

import pytest
from click.testing import CliRunner
from rapidfuzz.distance import OSA

import arsearch
from arsearch.cli import main
from arsearch.compute.kernels import pinned
from arsearch.indexing.units import UNITS
from arsearch.retrieval.assist import spellings, usage
from arsearch.retrieval.query.words import words_of

TEXTS = {
    "sun": "الطاقة الشمسية. تنتج الطاقة الشمسية الكهرباء.",
    "atom": "الطاقة النووية في فرنسا، وحاجتها إلى الماء.",
    "egypt": "تاريخ مصر. كتب أَحْمَد عن جامعة القاهرة، وفيها University Press.",
    "ball": "كرة القدم لعبة. القدس مدينة. زار القدس وأحب القدس.",
    "sea": "أبحرت السفينة في البحر.",
    "tabari": "تاريخ الطبري",
    "mecca": "أخبار مكة لعبد الله الأزرقي",
    "poetry": "معجم الشعراء والأدباء",
    "old": "الفن المصري القديم",
    "letters": "l and m",
    "who": "من أنا",
    "social": "انتشر الخبر على فيسبوك",
}
DOCUMENTS = [{"id": key, "text": text} for key, text in TEXTS.items()]


@pytest.fixture(scope="module", autouse=True)
def interpreted():
    with pinned(compiled=False):
        yield


@pytest.fixture(scope="module")
def small_index(tmp_path_factory, interpreted):
    return arsearch.build_index(DOCUMENTS, tmp_path_factory.mktemp("corrections") / "index")


def searched(hits):
    return " ".join(note.details["searched"] for note in hits.notes if note.kind == "corrected")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("الطاقة الشمسبة", "الطاقة الشمسية"),
        ("الكهبراء", "الكهرباء"),  # A swap.
        ("الكحرباغ", "الكهرباء"),  # Two edits in a long word.
        ("احمذ", "أحمد"),  # As the text spells it, less the vowels.
        ("القدث", "القدس"),  # The more frequent...
        ("كرة القدث", "كرة القدم"),  # ...unless the other makes a phrase.
        ("unversity", "University"),
        ("hg'hrm hgalsdm", "الطاقة الشمسية"),
        ("HG'HRM", "الطاقة"),
        ("hgxhr] hgalsd]", "الطاقة الشمسية"),  # A Mac's layout.
        ("hgkw,,dm", None),
        ("hgk,,dm td tvksh", "النووية في فرنسا"),
        ("hpl] University", "أحمد University"),
        ('+"جامعة القاهزة" -الشمسبة title:تاريح year:1999', '+"جامعة القاهرة" -الشمسبة title:تاريخ year:1999'),
        ("«hg'hrm hgalsdm»", "«الطاقة الشمسية»"),
        ("الشمسبة؟ الشمسب* root:الشمسبة", "الشمسية؟ الشمسب* root:الشمسبة"),
        ("=سفينة والطاقة", None),
        ("الطاقه الشمسيه", None),
        ("بالسفن", None),  # Its lemma is found.
        ("من 1998", None),
        ("ظغظغظغ", None),
        ("", None),
    ],
)
def test_suggestions(small_index, typed, meant):
    assert small_index.suggest(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant", "first"),
    [
        ("الطاقة النووبة", "النووية", "atom"),
        ("جامعة القاه", "القاهرة", "egypt"),
        ("l;m", "مكة", "mecca"),  # Though a document has l and m.
        ("jhvdo hg'fvd", "تاريخ الطبري", "tabari"),
        ("[hlum hgrhi", "جامعة القاهرة", "egypt"),  # Unfinished, too.
        ("lk Hkh", "من أنا", "who"),
        ("tarikh al-tabari", "تاريخ الطبري", "tabari"),
        ("Tārīkh al-Ṭabarī", "تاريخ الطبري", "tabari"),
        ("tareekh at-tabary", "تاريخ الطبري", "tabari"),
        ("tarikh al tabari", "تاريخ الطبري", "tabari"),
        ("تاريخ tabari", "الطبري", "tabari"),
        ("mujam al-shuara wa-al-udaba", "معجم الشعراء والأدباء", "poetry"),
        ("Muʿjam al-shuʿarāʾ", "معجم الشعراء", "poetry"),
        ("akhbar makkah", "أخبار مكة", "mecca"),
    ],
)
@pytest.mark.parametrize("given", [str, arsearch.parse_query])
def test_a_search_finds_what_was_meant_and_says_so(small_index, given, typed, meant, first):
    for match in ("any", "all"):
        hits = small_index.search(given(typed), match=match)
        assert (searched(hits), hits[0].id) == (meant, first)
        assert hits[0].highlights
    assert searched(small_index.search_many([given(typed), given("مصر")])[0]) == meant
    assert not small_index.search(given(typed), strict=True).notes


@pytest.mark.parametrize(
    "typed",
    [
        "بفيسبوك",
        "بالسفن",
        "الطاقه",
        "water",
        "table",
        "history",
        "man",
        "USB",
        "mp3",
        "sku-123",
        "don't",
        "1998",
        "ظغظغ",
    ],
)
def test_words_that_find_hits_and_absent_english_stay(small_index, typed):
    assert not small_index.search(typed).notes


@pytest.mark.parametrize("typed", ['"النووبة"', "+النووبة", "=النووبة", "النووبة AND فرنسا", "النووبة*", "* -النووبة"])
def test_operators_are_never_corrected(small_index, typed):
    hits = small_index.search(arsearch.parse_query(typed))
    assert (hits.notes, hits.total) == ([], len(TEXTS) * typed.startswith("*"))


def test_named_units_and_pasted_text_are_not_corrected(small_index):
    assert not small_index.search("النووبة", unit="term")
    assert not small_index.search("النووبة " + "مصر " * 24).notes


def test_operators_keep_their_places_beside_a_correction(small_index):
    hits = small_index.search(arsearch.parse_query("-فرنسا الطافة -مصر"))
    assert [hit.id for hit in hits] == ["sun"]
    assert pickle.loads(pickle.dumps(hits.notes[0])).details == {"typed": "الطافة", "searched": "الطاقة"}


def test_half_a_word_is_completed_though_it_has_a_lemma(build):
    index = build("الفن المصري القديم", "للرجل قدٌّ، وقدُّه حسن، وبالقد يعرف", "الفن المصري الحديث")
    hits = index.search("الفن المصري القد")
    assert (searched(hits), hits[0].id) == ("القديم", "0")
    assert not index.search("القد").notes


def test_a_chance_lemma_yields_only_to_a_far_commoner_word(build):
    assert not build("الرياض", "أسد رابض").search("الرباض").notes
    hits = build(*["مدينة الرياض، الرياض"] * 40, "أسد رابض").search("الرباض")
    assert (searched(hits), hits.total) == ("الرياض", 41)


def test_a_chance_root_hides_no_typo(build):
    assert searched(build("مدينة الرياض", "مرابض الغنم").search("الرباض")) == "الرياض"


def test_the_other_words_choose_among_guesses(build):
    index = build(*["باب العلم"] * 5, "رفرف، فوق السارية، القلم")
    assert [searched(index.search(typed)) for typed in ("الغلم باب", "الغلم رفرف السارية")] == ["العلم", "القلم"]


@pytest.mark.parametrize("unit", UNITS)
def test_any_unit_will_do(build, unit):
    assert build(*DOCUMENTS, units=unit).suggest("الطاقة الشمسبة") == "الطاقة الشمسية"


def test_deleted_text_is_never_offered(build):
    index = build(*DOCUMENTS)
    index.delete("atom")
    index.add([{"id": "egypt", "text": "احمد والطاقة الحرارية"}])
    assert [index.suggest(typed) for typed in ("النووبة", "tvksh", "faransa", "احمذ")] == [None, None, None, "احمد"]
    assert build("...").suggest("كتاب kitab") is None


def test_history_changes_nothing(build, both_ways):
    rng = random.Random(3)
    words = sorted({word for text in TEXTS.values() for word in usage.TYPED_WORD.findall(text)})
    documents = [{"id": str(n), "text": " ".join(rng.choices(words, k=6))} for n in range(45)]
    grown = build(*documents[:20])
    grown.add(documents[20:35])
    grown.add(documents[35:])
    for n in (1, 7, 22, 40):
        grown.delete(str(n))
    fresh = build(*(document for n, document in enumerate(documents) if n not in (1, 7, 22, 40)))
    assert len(grown.snapshot.parts) > 1
    queries = ["tarikh al-tabari", "hg'hrm hgalsdm", *(" ".join(rng.sample(words, 2))[:-1] for _ in range(25))]
    queries += [f"{word[:2]}{word[3:]} {rng.choice(words)}" for word in rng.sample(words, 15)]
    corrected = 0
    for query in queries:
        one, other = grown.search(query), fresh.search(query)
        assert (one.notes, [(hit.id, hit.score) for hit in one]) == (
            other.notes,
            [(hit.id, hit.score) for hit in other],
        )
        corrected += bool(one.notes)
    assert corrected > 15


def test_near_spellings_agree_with_a_scan(build):
    rng = random.Random(7)
    words = ["".join(rng.choices("bcdfg", k=rng.randint(3, 9))) for _ in range(300)]
    index = build(" ".join(words), units="form")
    forms = {word.form for word in words_of(" ".join(words))}
    usages = usage.usages_of(index.searcher.engine)
    for _ in range(200):
        typed = "".join(rng.choices("bcdfgz", k=rng.randint(3, 9)))
        one, two = ({form for form in forms if OSA.distance(typed, form) <= edits} for edits in (1, 2))
        assert set(spellings.near_spellings(usages, typed)) == (one or (two if len(typed) >= 7 else set()))


def test_random_text_breaks_nothing(small_index):
    rng = random.Random(1)
    parts = [
        *'"«»+-=*:;() \n\u200f\u064eـ😀\ud800ﷺﻻ_\ufffcİſ',
        "الطاقة",
        "الشمسبة",
        "عبدالله",
        "title:",
        "hg",
        "في",
        "12",
    ]
    parts += ["al-", "wa ", "abd", "tarikh", " OR ", "القد", "x" * 60]
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randint(1, 6)))
        assert small_index.suggest(text) != text
        hits = small_index.search(arsearch.parse_query(text))
        assert all(note.details["typed"] != note.details["searched"] for note in hits.notes if note.kind == "corrected")


def test_the_command_says_what_it_searched(small_index):
    def run(*words):
        return CliRunner().invoke(main, ["search", "--index", str(small_index.path), *words])

    assert 'No document has "l;m", so "مكة" was searched.' in run("l;m").stderr
    assert "Did you mean: النووية" in run("--strict", "النووبة").stderr
