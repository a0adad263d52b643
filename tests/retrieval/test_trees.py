"""Random query trees against a naive scan."""

import itertools
import random
from collections import Counter

import naive
import pytest
import trees
from corpora import random_document, ranking

from arsearch import parse_query
from arsearch.compute.kernels import pinned
from arsearch.indexing.schema.folding import collation_key
from arsearch.retrieval import request
from arsearch.retrieval.matching import lists, positions
from arsearch.retrieval.ranking import selection, sieve


@pytest.fixture
def changed(build):
    """An index of several segments, with deleted documents; and its live documents."""

    def changed(rng, size, **options):
        live = {f"d{i}": random_document(rng, f"d{i}") for i in range(size)}
        index = build(*live.values(), **options)
        later = [random_document(rng, f"d{i}") for i in rng.sample(range(size * 5 // 4), size // 4)]
        index.add(later)
        return index, live | {document.id: document for document in later}

    return changed


@pytest.mark.parametrize("units", ["all", "term", "form", "root"])
def test_matches_totals_facets_order_and_highlights(units, changed, both_ways, monkeypatch):
    rng = random.Random(units)
    if units != "all":
        monkeypatch.setattr(trees, "indexed", ("form", "second") if units == "form" else (units,))
    index, live = changed(rng, 40, units=units)
    for _ in range(40):
        tree = trees.random_query(rng)
        query, expected = parse_query(tree.text), [d for d in live.values() if tree.matches(d)]
        hits = index.search(query, 100)
        assert {hit.id for hit in hits} == {document.id for document in expected}, tree.text
        assert ranking(hits) == sorted(ranking(hits), key=lambda pair: pair[::-1], reverse=True)
        page = index.search(query, 3)
        assert ranking(page) == ranking(hits)[:3] and page.total == len(expected), tree.text
        authors = Counter(name for document in expected for name in document.metadata.get("author", ()))
        assert list(page.facets("author").items()) == sorted(
            authors.items(), key=lambda p: (-p[1], collation_key(p[0]))
        )
        by_year = sorted(hits, key=lambda hit: -hit.metadata.get("year", 0))
        assert ranking(index.search(query, 7, sort="-year")) == ranking(by_year[:7]), tree.text
        for hit in page:
            assert hit.highlighted_text.highlights == trees.merged(tree.marks("text", hit.text)), tree.text
            assert hit.highlighted_title.highlights == trees.merged(tree.marks("title", hit.title)), tree.text
        lines = [(line.id, line.field, line.start, line.end) for line in index.concordance(query)]
        marks = ((d.id, f, trees.merged(tree.marks(f, text))) for d in expected for f, text in naive.spans(d))
        assert sorted(lines) == sorted((name, field, *mark) for name, field, own in marks for mark in own), tree.text


def test_an_operator_never_adds_hits_and_only_a_plus_frees_plain_words(changed):
    rng = random.Random(3)
    index, live = changed(rng, 60)
    for _ in range(60):
        plain, tree = " ".join(rng.sample(trees.CONTENT, 2)), trees.random_leaf(rng)
        alone = {hit.id for hit in index.search(plain, 100, strict=True)}
        meeting = {name for name, document in live.items() if tree.matches(document)}
        for sign, expected in (("", alone & meeting), ("-", alone - meeting), ("+", meeting)):
            hits = index.search(parse_query(f"{plain} {sign}{tree.text}"), 100, strict=True)
            assert {hit.id for hit in hits} == expected and hits.total == len(expected), (plain, sign, tree.text)
        each = {
            name
            for name, d in live.items()
            if all(trees.words("", trees.in_order(w)).matches(d) for w in plain.split())
        }
        assert {hit.id for hit in index.search(plain, 100, match="all", strict=True)} == each
        assert {hit.id for hit in index.search(plain, 100, sort="year", strict=True)} == each


@pytest.mark.parametrize(("shortlist_cost", "has_positions"), [(0, False), (10**9, False), (0, True)])
def test_every_way_to_the_best_matches_gives_the_head_of_the_whole_ranking(
    shortlist_cost, has_positions, changed, monkeypatch
):
    rng = random.Random(shortlist_cost)
    with pinned(compiled=True):
        index, _ = changed(rng, 4000)
        queries = [parse_query(f"{trees.random_query(rng).text} {rng.choice(['', *trees.CONTENT])}") for _ in range(60)]
        whole = [ranking(index.search(query, len(index))[:5]) for query in queries]
        monkeypatch.setattr(request, "SHORTLIST_COST", shortlist_cost)
        for name in ("LISTING_COST", "MIN_TOKENS", "MIN_MEAN_TOKENS") if has_positions else ():
            monkeypatch.setattr(positions, name, 1e-6)
        monkeypatch.setattr(positions, "POSITION_COST", 0.01)
        assert [ranking(index.search(query, 5)) for query in queries] == whole
        assert list(map(ranking, index.search_many(queries, 5))) == whole


def scored_one_by_one(hits, k):
    """Asked for all the matches, the engine neither estimates nor passes over any."""
    request = hits.request
    scores, documents = request.engine.rank_among(request.prepared.scoring, request.located, request.matches, 10**6)
    return scores[:k], documents[:k]


@pytest.mark.parametrize("seed", range(6))
def test_what_the_sieve_takes_for_cheap_changes_no_ranking(seed, changed, monkeypatch):
    rng = random.Random(seed)
    index, _ = changed(rng, 150)
    costs = (
        (lists, "SEEK_COST"),
        (lists, "START_COST"),
        (sieve, "SURVIVOR_COST"),
        (selection, "SCORE_COST"),
        (selection, "LISTED_COST"),
    )
    with pinned(compiled=False):  # Compiled kernels would keep the usual costs.
        for _ in range(12):
            for module, name in costs:
                monkeypatch.setattr(module, name, rng.choice([0, 1, 1000]))
            monkeypatch.setattr(selection, "WINDOW", rng.choice([7, 70, 1000]))
            monkeypatch.setattr(sieve, "LISTS_PER_CAP", rng.choice([1, 1000]))
            text = rng.choice(["", "", "+"]) + " ".join(rng.sample(trees.CONTENT, rng.randint(1, 5)))
            k, where = rng.choice([1, 3]), rng.choice([None, {"year": {"gte": 1990}}])
            hits = index.search(parse_query(text), k, model=rng.choice(["bm25", "bm25", "cosine"]), where=where)
            assert hits.ranked == scored_one_by_one(hits, k), text


def test_the_sieve_loses_none_of_the_best_among_common_rare_and_very_many_words(build):
    rng = random.Random(6)
    words = [*trees.CONTENT, *(f"w{number}x" for number in range(2500))]
    chances = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(count):
        return " ".join(rng.choices(words, cum_weights=chances, k=count))

    with pinned(compiled=True):
        index = build(*(text(rng.choice([1, 8, 8, 30, 30, 400])) for _ in range(12_000)), " ".join(words))
        index.delete(map(str, range(0, 12_000, 11)))
        for query in [*(text(rng.randint(1, 6)) for _ in range(100)), " ".join(words)]:
            for unit, model, k in (
                ("all", "bm25", 10),
                ("all", "bm25", 1),
                ("term", "cosine", 10),
                ("phrase", "bm25", 5),
            ):
                hits = index.search(query, k, unit, model, match=rng.choice(["any", "any", "all"]))
                assert hits.ranked == scored_one_by_one(hits, k), query


def test_a_sorted_page_of_many_matches_is_the_head_of_them_all(build):
    rng = random.Random(5)
    with pinned(compiled=True):
        index = build(
            *(
                {
                    "id": f"d{i}",
                    "text": " ".join(rng.sample(trees.CONTENT, 4)),
                    "year": rng.randrange(60),
                    "shelf": i % 2,
                }
                for i in range(2000)
            )
        )
        index.delete(f"d{i}" for i in range(0, 2000, 7))
        for sort, sign in (("year", 1), ("-year", -1), ("shelf", 1)):
            for _ in range(10):
                query = " ".join(rng.sample(trees.CONTENT, rng.randint(1, 3)))
                hits = sorted(index.search(query, 2000), key=lambda hit: sign * hit.metadata[sort.lstrip("-")])
                assert ranking(index.search(query, 5, sort=sort, match="any")) == ranking(hits[:5])


def test_groups_and_several_sort_keys_agree_with_python(changed):
    rng = random.Random(8)
    index, _ = changed(rng, 80)

    def first_author(hit):
        return min(map(collation_key, hit.metadata.get("author", ())), default="\uffff")

    for _ in range(20):
        query = parse_query(trees.random_tree(rng).text)
        hits = list(index.search(query, 200))
        expected = sorted(hits, key=lambda hit: (first_author(hit), -hit.metadata.get("year", 0)))
        assert ranking(index.search(query, 9, sort="author,-year", offset=2)) == ranking(expected[2:11])
        groups = {}
        for hit in hits:
            groups.setdefault(hit.metadata.get("year", hit.id), []).append(hit)
        grouped = index.search(query, 4, group="year")
        assert [(hit.id, hit.group_size) for hit in grouped] == [(own[0].id, len(own)) for own in groups.values()][:4]
        assert grouped.total == len(groups)


HOSTILE = [
    "aءbاcتdثeج",
    "a1",
    "ك",
    "1",
    ".",
    " ",
    "ﷺ",
    "ﷻ",
    "ـ",
    "\u064e",
    "و ",
    "عبدالله",
    "ا" * 70,
    "\U00020000",
    "㌀",
    "*",
]


def test_hostile_shapes_of_text_stay_within_every_kernel_s_arrays(build):
    """Tests compile kernels with bounds checks."""
    rng = random.Random(4)

    def text():
        return "".join(rng.choice(HOSTILE) * rng.choice([1, 1, 1, 2, 21, 90]) for _ in range(rng.randint(1, 6)))

    with pinned(compiled=True):
        texts = [text() for _ in range(40)]
        index = build(*({"id": str(i), "title": text(), "text": own, "note": text()} for i, own in enumerate(texts)))
        assert [document.text for document in index] == texts
        assert list(map(ranking, index.search_many(texts * 3))) == [ranking(index.search(own)) for own in texts * 3]
        for own in texts:
            for typed in (f'"{own}"', f'"{own}"~3', f"+{own}*", f"root:{own}", f"note:{own}", f"{own} -{own}"):
                if typed.count("*") < 100:
                    hits = index.search(parse_query(typed), 3, match=rng.choice(["any", "all"]))
                    assert all(
                        hit.highlighted_text.text == hit.text and hit.text_passage.text in hit.text for hit in hits
                    )
            assert all(completion != own for completion in index.complete(own))
