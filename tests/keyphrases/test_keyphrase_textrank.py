import random

import networkx
import pytest

from arsearch import extract_keyphrases
from arsearch.keyphrases.graph import save_graph, word_graph
from arsearch.keyphrases.methods.textrank import DIRECTIONS, TextRank, page_rank, scaled_quotas
from arsearch.keyphrases.words import read_words

NOUNS = ["الكتاب", "الباب", "البيت", "الشمس", "القمر", "البحر", "الجبل", "النهر", "الشجر", "السوق"]
# Stop words raise the number of words kept, 30% of all, and add no vertex.
PADDING = ". " + "في " * 30


def graph_of(text, title="", **options):
    [document] = read_words([(title, text)])
    return TextRank(**options).graph(document)


def scores_of(text, title="", k=12, **options):
    return {str(phrase): phrase.score for phrase in extract_keyphrases(text, title, k, "textrank", **options)}


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("window", [2, 3, 5, 10])
def test_ranks_agree_with_networkx(direction, window):
    words = random.Random(window).choices([*NOUNS, "في", "في", "."], k=40)
    graph = graph_of(" ".join(words), direction=direction, window=window)
    oracle = networkx.DiGraph(graph.edges)
    oracle.add_nodes_from(graph.vertices)
    ranks = page_rank(graph)
    shares = {lemma: rank / sum(ranks.values()) for lemma, rank in ranks.items()}
    assert graph.edges
    assert shares == pytest.approx(networkx.pagerank(oracle, tol=1e-10, max_iter=1000), abs=2e-4)


def test_edges_follow_the_window_in_the_original_text():
    text = "باب البيت في السوق. القمر"
    assert graph_of(text).edges == [("باب", "بيت")]
    assert graph_of(text, direction="backward").edges == [("بيت", "باب")]
    assert set(graph_of(text, direction="both").edges) == {("باب", "بيت"), ("بيت", "باب")}
    assert graph_of(text, window=3).edges == [("باب", "بيت"), ("بيت", "سوق")]
    assert graph_of("البيت", title="باب").edges == []


@pytest.mark.parametrize(("vertices", "count"), [("nouns", 2), ("nominals", 3), ("content", 5), ("all", 6)])
def test_filters(vertices, count):
    assert len(graph_of("يقرأ الطفل كتابه في البيت الكبير", vertices=vertices).vertices) == count


def test_scores_are_weighted_ranks_and_a_run_scores_their_sum():
    text, door, house = "باب البيت. البيت. باب. باب" + PADDING, 0.15, 0.15 + 0.85 * 0.15
    plain = scores_of(text, frequency_weight=False)
    assert plain == pytest.approx({"باب البيت": door + house, "البيت": house, "باب": door})
    assert scores_of(text)["باب البيت"] == pytest.approx(3 * door + 2 * house)
    assert scores_of(text, "البيت")["باب البيت"] == pytest.approx(3 * door + 3 * 3 * house)


def test_only_three_words_in_ten_are_kept():
    assert list(scores_of("الشمس. الشمس. الشمس. القمر. القمر. البحر")) == ["الشمس", "القمر"]


def test_long_runs_and_triples_around_a_known_pair_are_dropped():
    assert "مفتاح باب البيت" in scores_of("مفتاح باب البيت" + PADDING)
    assert "مفتاح باب البيت" not in scores_of("مفتاح باب البيت. باب البيت" + PADDING)
    assert all(" " not in phrase for phrase in scores_of("لون مفتاح باب البيت" + PADDING))


def test_quotas():
    assert scaled_quotas(12) == {1: 3, 2: 7, 3: 2}
    assert scaled_quotas(24) == {1: 6, 2: 14, 3: 4}
    assert all(sum(scaled_quotas(k).values()) == k for k in range(40))
    assert len(scores_of(". ".join(NOUNS) + PADDING)) == 3


def test_graphml_holds_labels_scores_and_edges(tmp_path):
    save_graph(word_graph("باب البيت. وبالبيت"), tmp_path / "words.graphml")
    graph = networkx.read_graphml(tmp_path / "words.graphml")
    assert list(graph.edges) == [("باب", "بيت")]
    assert graph.nodes["بيت"] == {"label": "البيت", "score": pytest.approx(2 * 0.2775)}


@pytest.mark.parametrize("text", ["", "البيت", "باب البيت. القمر"])
def test_pictures_are_drawn(tmp_path, text):
    save_graph(word_graph(text), tmp_path / "words.PNG")
    assert (tmp_path / "words.PNG").read_bytes().startswith(b"\x89PNG")


def test_matplotlib_joins_and_orders_arabic_itself():
    from matplotlib.textpath import TextPath

    # Seen, lam-alef and meem in their joined shapes, laid out from the left whatever their script.
    shaped = "\u202d\ufee1\ufefc\ufeb3\u202c"
    assert TextPath((0, 0), "سلام").vertices == pytest.approx(TextPath((0, 0), shaped).vertices, abs=0.1)
