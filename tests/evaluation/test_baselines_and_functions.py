import math
from collections import Counter

import pytest

import arsearch
from arsearch.evaluation.baselines import BASELINES
from arsearch.evaluation.index_ranker import searched_texts
from arsearch.evaluation.topics import read_topics


def lemmas(text):
    return [part for token in arsearch.analyze(text) if not token.is_stop for part in token.lemma.split()]


def naive_scores(documents, queries, model, k1=1.2, b=0.75):
    """The two formulas of the manual, over lists of terms."""
    counts = {name: Counter(terms) for name, terms in documents.items()}
    df, size = Counter(term for own in counts.values() for term in own), len(counts)
    mean = sum(map(len, documents.values())) / size

    def bm25(query, own):
        saturation = k1 * (1 - b + b * own.total() / mean)
        idf = {term: math.log(1 + (size - df[term] + 0.5) / (df[term] + 0.5)) for term in query}
        return sum(query[term] * idf[term] * own[term] / (own[term] + saturation) for term in query)

    def cosine(query, own):
        one = {term: (0.5 + 0.5 * tf / max(query.values())) * math.log(size / df[term]) for term, tf in query.items()}
        other = {term: tf * math.log(size / df[term]) for term, tf in own.items()}
        norms = math.hypot(*one.values()) * math.hypot(*other.values())
        return sum(weight * other.get(term, 0) for term, weight in one.items()) / norms

    known = {name: Counter(term for term in terms if term in df) for name, terms in queries.items()}
    score = {"bm25": bm25, "cosine": cosine}[model]
    return {(q, d): score(query, own) for q, query in known.items() for d, own in counts.items() if query & own}


@pytest.mark.parametrize(
    ("baseline", "word", "terms"),
    [
        ("light10", "وبِالْمَكْتَبَاتِ", "مكتب"),
        ("light10", "للإنسانية", "انسان"),
        ("light10", "معلوماتها", "معلوم"),
        ("light10", "وزن", "وزن"),
        ("light10", "ألم", "الم"),
        ("light10", "بين", "بين"),
        ("isri", "والمكتبات", "كتب"),
        ("snowball", "ٱلۡمَكۡتَبَـات", "مكتب"),
        ("ngrams", "الطاقة", "الطا لطاق طاقه"),
        ("ngrams", "نور", "نور"),
    ],
)
def test_each_baselines_terms(baseline, word, terms):
    assert BASELINES[baseline]()(word) == terms.split()


@pytest.mark.parametrize(
    ("options", "parameters"), [("cosine", {}), ("bm25", {}), ("k1=0.9:b=0.4:bm25", {"k1": 0.9, "b": 0.4})]
)
def test_any_terms_are_scored_by_the_manuals_formulas(sample_files, scores, options, parameters):
    def endings(text):
        return ((word[-2:], len(word) % 2) for word in text.split())

    fields = searched_texts(arsearch.open_index(sample_files["index"]))
    documents = {name: list(endings(" ".join(texts))) for name, texts in fields}
    queries = {name: list(endings(text)) for name, text in read_topics(sample_files["queries"]).items()}
    expected = naive_scores(documents, queries, options.split(":")[-1], **parameters)
    assert scores(**sample_files, systems={f"mine:{options}": endings}) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("model", ["bm25", "cosine"])
def test_a_function_that_gives_lemmas_is_the_unit_term(small_beir, scores, model):
    own = scores(small_beir, systems=f"term:{model}")
    assert own and scores(small_beir, systems={f"mine:{model}": lemmas}) == pytest.approx(own)


def test_a_baseline_has_the_indexs_words_and_stop_list(sample_files, scores):
    def stems(text):
        return [BASELINES["light10"]()(token.text)[0] for token in arsearch.analyze(text) if not token.is_stop]

    assert scores(**sample_files, systems="light10:bm25") == scores(**sample_files, systems={"mine:bm25": stems})


def test_baselines_and_functions_stand_beside_units(small_beir):
    systems = ["term", *BASELINES, "ngrams:n=2", str.split, lambda text: text[:3].split()]
    rows = [row for row in arsearch.benchmark(small_beir, systems=systems, baseline=lemmas) if row["model"] == "bm25"]
    assert [row["unit"] for row in rows] == ["lemmas", "term", *BASELINES, "ngrams:n=2", "split", "lambda"]
    assert {row["baseline"] for row in rows[1:]} == {"lemmas:bm25"}
    assert [row["vocabulary"] for row in rows] == [5, 5, 5, 5, 5, 19, 24, 5, 3]


@pytest.mark.parametrize("unit", ["form", "term", "root", "light10"])
def test_another_stop_list_replaces_the_usual_one(make_beir, tmp_path, scores, unit):
    documents = {"a": "في الطاقة", "b": "الكتاب، عن المدرسة", "c": "عن الطاقة القلم"}
    folder = make_beir(documents, {"q": "في الطّاقة عن المدرسة"}, [("q", "a", 1)])
    (tmp_path / "stop.txt").write_text("# not المدرسة\r\nالطاقه\r\nعن | a preposition\r\n", "cp1256")

    def found(stop, **options):
        return scores(folder, systems=f"{unit}:stop={stop}:bm25", **options)

    expected = naive_scores({"a": ["في"], "b": ["كتاب", "مدرسة"], "c": ["قلم"]}, {"q": ["في", "مدرسة"]}, "bm25")
    assert (
        found(tmp_path / "stop.txt") == found("mine", stop_lists={"mine": {"الطاقة", "عن"}}) == pytest.approx(expected)
    )
    assert found("usual", stop_lists={"usual": ["في", "عن"]}) == scores(folder, systems=f"{unit}:bm25")
    assert found("none")["q", "a"] > found("none")["q", "c"]


def test_a_stop_list_that_no_system_names_is_not_ignored(small_beir):
    with pytest.raises(arsearch.InputError, match="as in term:stop=short"):
        arsearch.benchmark(small_beir, systems="term", stop_lists={"short": ["في"]})


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        (str.lower, "lower must return a list of terms"),
        (lambda text: None, "must return a list of terms"),
        (lambda text: [[text]], "must return a list of terms"),
        (lambda text: [], "finds no terms"),
        ([lambda text: [], lambda text: []], "'lambda' is taken"),
        ({"Light10": str.split}, "'Light10' is taken"),
        ([7], "a system is a name"),
        ("term:stop=nowhere", "nowhere: no such file"),
    ],
)
def test_a_wrong_function_is_named(small_beir, systems, message):
    with pytest.raises(arsearch.InputError, match=message):
        arsearch.benchmark(small_beir, systems=systems)
