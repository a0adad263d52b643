"""TextRank's word graph of a document, as a networkx graph, a GraphML file or a picture."""

import math
from pathlib import Path
from typing import Any

from arsearch.errors import InputError, import_extra
from arsearch.keyphrases.candidates import best
from arsearch.keyphrases.checks import checked_fields
from arsearch.keyphrases.methods.textrank import TextRank
from arsearch.keyphrases.words import read_words

GRAPH_SUFFIXES = (".graphml", ".png", ".svg")
DRAWN_WORDS = 30
SMALLEST_NODE, LARGEST_NODE = 1500, 4200  # Areas, in square points.


def word_graph(text: str, title: str = "", **options: Any) -> Any:
    """Return a `networkx.DiGraph` of lemmas, each with a `label` and a `score`. The options are TextRank's."""
    graph, method = import_extra("networkx", "plot").DiGraph(), TextRank(**options)
    [document] = read_words([checked_fields(title, text)])
    words, candidates = method.graph(document), method.single_words(document)
    for lemma, score in method.word_scores(document, words).items():
        written = best(document, candidates, {(lemma,): score}, 1)
        graph.add_node(lemma, label=str(written[0]) if written else lemma, score=score)
    graph.add_edges_from(words.edges)
    return graph


def save_graph(graph: Any, path: str | Path) -> None:
    """Write the whole graph as GraphML, or draw its best words, as the path's suffix says."""
    suffix = Path(path).suffix.lower()
    if suffix not in GRAPH_SUFFIXES:
        raise InputError(f"{path}: a graph's file must end with one of {', '.join(GRAPH_SUFFIXES)}")
    if suffix == ".graphml":
        import_extra("networkx", "plot").write_graphml(graph, path)
    else:
        _drawn(graph).savefig(path, dpi=100)


def _drawn(whole: Any) -> Any:
    """Matplotlib joins and orders Arabic letters itself, from 3.11 on, so labels are passed as they are."""
    networkx = import_extra("networkx", "plot")
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(11, 8), layout="constrained")
    axes = figure.add_subplot()
    axes.set_axis_off()
    scores = dict(whole.nodes(data="score"))
    shown = sorted(whole, key=lambda lemma: (not whole.degree(lemma), -scores[lemma]))[:DRAWN_WORDS]
    if not shown:
        return figure
    graph = networkx.DiGraph()
    graph.add_nodes_from(shown)
    graph.add_edges_from(edge for edge in whole.edges if edge[0] in graph and edge[1] in graph)
    highest = max(scores[lemma] for lemma in shown) or 1
    sizes = [SMALLEST_NODE + (LARGEST_NODE - SMALLEST_NODE) * math.sqrt(scores[lemma] / highest) for lemma in shown]
    # Unconnected words are placed as if a few edges apart, which keeps every part of the graph in view.
    lengths = dict(networkx.shortest_path_length(graph.to_undirected()))
    distances = {one: {other: math.sqrt(min(lengths[one].get(other, 4), 4)) for other in shown} for one in shown}
    places = networkx.kamada_kawai_layout(graph, dist=distances)
    labels = {lemma: whole.nodes[lemma]["label"] for lemma in shown}
    networkx.draw_networkx(
        graph, places, ax=axes, labels=labels, node_size=sizes, node_color="#d6e8f5", edge_color="#66737f", font_size=13
    )
    return figure
