import math
import random

import naive
import pytest
import trees
from corpora import SYSTEMS, random_document, random_query, ranking

import arsearch
from arsearch.compute.kernels import pinned
from arsearch.retrieval.query.tree import Either
from arsearch.retrieval.ranking.rankings import NAMED_WEIGHTS

LN = math.log


def test_an_example_worked_on_paper(build, both_ways):
    index = build("نهر نهر جبل", "نهر بحر", "جبل", "صحراء")
    # N = 4. نهر and جبل have df 2, so idf ln 2; بحر has ln 4 = 2 ln 2. In units of ln 2, the documents are
    # (نهر 1, جبل 0.5), (نهر 1, بحر 2) and (جبل 1), and the query is (نهر 1, جبل 0.75), of length 1.25.
    assert dict(ranking(index.search("نهر جبل نهر", unit="term", model="cosine"))) == pytest.approx(
        {"0": 1.375 / (1.25 * math.sqrt(1.25)), "1": 1 / (1.25 * math.sqrt(5)), "2": 0.75 / 1.25}
    )
    # idf = ln(1 + 2.5 / 2.5), and the mean length is 7 / 4.
    assert dict(ranking(index.search("نهر", unit="term"))) == pytest.approx(
        {"0": LN(2) * 2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 1.75)), "1": LN(2) / (1 + 1.2 * (0.25 + 0.75 * 2 / 1.75))}
    )
    assert [row[1:] for row in index.postings("الجبال")] == [
        ("2", 1, 1, 2, pytest.approx(LN(2)), pytest.approx(LN(2))),
        ("0", 1, 2, 2, pytest.approx(LN(2)), pytest.approx(LN(2) / 2)),
    ]
    matrix, vocabulary, ids = index.matrix("term")
    assert (vocabulary, ids) == (["بحر", "جبل", "صحراء", "نهر"], ["0", "1", "2", "3"])
    assert matrix.toarray()[0] / LN(2) == pytest.approx([0, 0.5, 0, 1])
    # نهر weighs ln 2 wherever it is, بحر weighs ln 4, and جبل a mean of 0.75 ln 2.
    assert [(p.phrase, p.weight / LN(2)) for p in index.phrases(threshold=0.62)] == [
        ("نهر بحر", pytest.approx(1.5)),
        ("نهر نهر", pytest.approx(1)),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_scores_equal_the_naive_formulas(seed, build, both_ways):
    rng = random.Random(seed)
    documents = [random_document(rng, f"d{i}") for i in range(25)]
    index = build(*documents)
    units = {u: {d.id: naive.document_units(d, u) for d in documents} for u in ("form", "term", "root", "phrase")}
    for query in [random_query(rng) for _ in range(12)]:
        for model in ("bm25", "cosine"):
            scores = {u: getattr(naive, model)(own, naive.query_units(query, u, own)) for u, own in units.items()}
            scores["term+phrase"] = {
                name: sum(NAMED_WEIGHTS[u] * scores[u].get(name, 0) for u in ("term", "phrase"))
                for name in scores["term"]
            }
            for unit, expected in scores.items():
                hits = index.search(query, 100, unit, model)
                assert dict(ranking(hits)) == pytest.approx(expected, rel=1e-6, abs=1e-9), (query, unit, model)
                assert hits.total == len(expected)
                assert ranking(hits) == sorted(ranking(hits), key=lambda pair: pair[::-1], reverse=True)


@pytest.mark.parametrize("seed", range(2))
def test_the_default_ranking_expand_and_prefixes_equal_their_naive_twins(seed, build, both_ways):
    rng = random.Random(seed)
    index = build(*(random_document(rng, f"d{i}") for i in range(25)))
    index.add(random_document(rng, f"d{i}") for i in range(20, 30))
    channels = naive.channels(index)
    for query in (random_query(rng) for _ in range(16)):
        if not 0 < len(naive.content(query)) == len({word.root for word in naive.content(query)}):
            continue
        expected = naive.default_scores(channels, query)
        assert dict(ranking(index.search(query, 100, strict=True))) == pytest.approx(expected, rel=1e-6), query
        expected = naive.expanded_scores(index, channels, query)
        assert dict(ranking(index.search(query, 100, strict=True, expand=True))) == pytest.approx(expected, rel=1e-5)
    for prefix in ("كت", "الم", "مدرس", "ح"):
        counts = {d.id: sum(len(trees.with_prefix(prefix)(text)) for _, text in naive.spans(d)) for d in index}
        hits = index.search(arsearch.parse_query(f"{prefix}*"), 100)
        assert dict(ranking(hits)) == pytest.approx(naive.prefix_scores(channels, counts), rel=1e-6)


def test_alternatives_score_as_one_word(build, both_ways):
    index = build("نهر", "جدول", "نهر جدول", "نهر جبل", "جبل", "صحراء")
    either = arsearch.Query("", (Either((("نهر", 1.0), ("جدول", 0.5))),))
    alone, scores = (dict(ranking(index.search(query, unit="term"))) for query in ("نهر", either))
    # The rarer takes the idf of the commoner, and a document with both gains only the better.
    assert scores == pytest.approx(alone | {"1": alone["0"] / 2})
    assert index.search(either, match="all").total == 4


def test_parameters_and_weights_can_be_set(build):
    index = build("نهر نهر جبل", "نهر بحر", "جبل", "صحراء")
    units = {d.id: naive.document_units(d, "term") for d in index}
    hits = index.search("نهر جبل", unit="term+root", k1=2, b=0.3, weights={"root": 0, "term": 2})
    assert dict(ranking(hits)) == pytest.approx(naive.bm25(units, {"نهر": 2, "جبل": 2}, 2, 0.3))
    assert ranking(index.search("نهر جبل", unit=" ALL", model="BM25")) == ranking(index.search("نهر جبل"))


def test_pruning_returns_the_head_of_the_exhaustive_ranking(build):
    """With enough documents for several windows, in two segments, some deleted."""
    rng = random.Random(5)
    with pinned(compiled=True):
        index = build(*(random_document(rng, f"d{i}") for i in range(14_000)))
        index.add(random_document(rng, f"d{i}") for i in rng.sample(range(16_000), 900))
        queries = [random_query(rng) for _ in range(12)]
        for unit, model in SYSTEMS:
            everything = [ranking(hits[:60]) for hits in index.search_many(queries, len(index), unit, model)]
            for k in (1, 10, 50):
                assert [ranking(index.search(q, k, unit, model)) for q in queries] == [e[:k] for e in everything]
            assert ranking(index.search(queries[0], 7, unit, model, offset=20)) == everything[0][20:27]


@pytest.mark.parametrize("seed", range(2))
def test_pruning_is_exact_where_frequencies_and_lengths_are_skewed(seed, build):
    rng = random.Random(seed)
    words = [f"w{a}{b}" for a in "abcdefghijkl" for b in "abcdefghijkl"]
    odds = [1 / rank for rank in range(1, len(words) + 1)]
    texts = [" ".join(rng.choices(words, odds, k=int(rng.paretovariate(1.1) * 3) % 900)) for _ in range(9000)]
    with pinned(compiled=True):
        index = build(*({"id": str(i), "text": text, "part": i % 700 // 100} for i, text in enumerate(texts)))
        for _ in range(40):
            query, where = " ".join(rng.choices(words, odds, k=rng.randint(1, 8))), rng.choice([None, {"part": 3}])
            for unit, model in (("term", "bm25"), ("term", "cosine"), ("all", "bm25")):
                expected = ranking(index.search(query, len(index), unit, model, where=where)[:5])
                assert len(expected) == 5 and ranking(index.search(query, 5, unit, model, where=where)) == expected


def test_a_lone_document_is_found_with_a_cosine_of_zero(build):
    assert ranking(build("كتاب واحد").search("كتاب", model="cosine")) == [("0", 0.0)]


@pytest.mark.parametrize("query", ["", "  ", "في من على", "؟!", "\ud800", "غائب"])
def test_a_query_without_an_indexed_word_has_no_hits(query, build):
    index = build("في البيت")
    for expand in (False, True):
        hits = index.search(query, expand=expand)
        assert hits == [] and hits.total == 0


def test_exact_form_then_variant_then_root(build):
    index = build("زرنا المكتبات أمس", "زرنا الكاتب أمس", "زرنا المكتبة أمس", "زرنا الحديقة أمس")
    assert [hit.id for hit in index.search("المكتبة")] == ["2", "0", "1"]


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("الأمن الغذائي", "ناقش الوزراء في اجتماعهم خطة تحقيق الأمن الغذائي", "النظام الغذائي يشغل رجال الأمن"),
        ("شِعْر", "قرأ الطالب شِعْر المتنبي كله", "طال شَعَر الطفل"),
        ("أعلام", "رفعت الوفود أعلام بلادها عاليا", "هذا إعلام حر"),
    ],
)
def test_what_was_typed_decides(query, better, worse, build):
    index = build(better, worse, "تهب الرياح بقوة", "الطعام طيب جدا", "عاد المسافر ليلا", "أثمرت شجرة الليمون")
    assert index.search(query)[0].id == "0"


def test_a_title_counts(build):
    index = build(
        {"id": "a", "title": "الزيتون", "text": "شجر قديم"}, {"id": "b", "title": "شجر", "text": "الزيتون قديم"}
    )
    assert [hit.id for hit in index.search("الزيتون")] == ["a", "b"]


@pytest.mark.parametrize("options", [{}, {"model": "cosine"}, {"expand": True}])
def test_an_explanation_adds_up_to_the_score(options, build):
    rng = random.Random(6)
    hits = build(*(random_document(rng, str(i)) for i in range(30))).search("حقوق الإنسان والكتاب", **options)
    explanation = arsearch.explain(hits)
    assert [sum(parts.values()) for parts in explanation.parts] == pytest.approx([hit.score for hit in hits], rel=1e-5)
    assert ("phrase", "حق إنسان") in [(lookup.channel, lookup.key) for lookup in explanation.lookups]


def test_expand_prefers_words_that_are_close_and_pages_consistently(build):
    filler = "جاء الضيوف ثم ذهب الناس " * 8
    index = build(f"{filler}النخيل يحب الماء {filler}", f"{filler}النخيل يحب {filler}الماء", *["نخلة"] * 150)
    hits = index.search("الماء. النخيل", 2, expand=True)
    close, apart = (parts["passage"] for parts in arsearch.explain(hits).parts)
    assert [hit.id for hit in hits] == ["0", "1"] and close > apart
    pages = [hit.id for offset in range(0, 160, 40) for hit in index.search("نخلة", 40, offset=offset, expand=True)]
    assert pages == [hit.id for hit in index.search("نخلة", 160, expand=True)]


def test_without_terms_similar_documents_go_by_roots(build):
    index = build("كتاب", "مكتبة", "نهر", units="form,root")
    assert [hit.id for hit in index.similar("0")] == ["1"]


def test_similar_documents(build):
    index = build("زراعة القمح والشعير", "حصاد القمح وتخزين الشعير", "سعر القمح", "مباراة كرة القدم")
    assert [hit.id for hit in index.similar("0")] == ["1", "2"]


@pytest.mark.parametrize(
    "options",
    [
        {"k": -1},
        {"k": 1.5},
        {"offset": "2"},
        {"unit": "stem"},
        {"unit": "root"},
        {"model": "tfidf"},
        {"b": 2},
        {"weights": {"root": 1}},
        {"match": "most"},
        {"sort": 3},
        {"where": "year"},
    ],
)
def test_bad_arguments_are_input_errors(options, build):
    with pytest.raises(arsearch.InputError):
        build("كتاب", units="term").search("كتاب", **options)


def test_an_overlong_query_is_refused(build):
    with pytest.raises(arsearch.InputError, match="limit"):
        build("كتاب").search("كتاب " * 10_000)
