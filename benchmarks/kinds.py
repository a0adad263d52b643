"""Time each kind of search beside Tantivy, and print a Markdown table: kinds.py CORPUS.jsonl

Needs the `peers` extra. Each document is given a year and a shelf. The engines take turns in one process.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tantivy
from compare import print_row, sample_queries
from peers import read, tantivy_analyser
from tantivy import Occur, Query

import arsearch
from arsearch import parse_query

Kinds = dict[str, Callable[[list[str]], object]]

WARM_UP, TIMED, TURN = 200, 400, 40
YEARS, SHELVES, DECADE = (1950, 2019), 50, (1990, 1999)
OPERANDS, PREFIX_LETTERS = 3, 4


def records(corpus: Path) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)
    for name, text in read(corpus):
        yield {"id": name, "text": text, "year": rng.randint(*YEARS), "shelf": f"shelf{rng.randrange(SHELVES)}"}


def new_record(words: list[str]) -> dict[str, Any]:
    return {"id": " ".join(words), "text": " ".join(words * 20), "year": YEARS[1], "shelf": "shelf0"}


def prefix_of(words: list[str]) -> str:
    return max(words, key=len)[:PREFIX_LETTERS]


def arsearch_kinds(corpus: Path, folder: Path) -> Kinds:
    index = arsearch.build_index(records(corpus), folder)

    def page(words: list[str]) -> object:
        hits = index.search(" ".join(words))
        return hits.total, [(hit.id, hit.snippet, hit.highlights) for hit in hits]

    return {
        "A page: total and snippets": page,
        "Phrase": lambda words: index.search(parse_query(f'"{" ".join(words[:OPERANDS])}"')),
        "All words": lambda words: index.search(parse_query("+" + " +".join(words[:OPERANDS]))),
        "Prefix": lambda words: index.search(parse_query(prefix_of(words) + "*")),
        "Filter": lambda words: index.search(" ".join(words), where={"year": DECADE}),
        "Sort": lambda words: index.search(" ".join(words), sort="-year", match="any"),
        "Facets": lambda words: index.search(" ".join(words)).facets("shelf"),
        "Add one, then search": lambda words: (index.add([new_record(words)]), index.search(words[0])),
    }


def tantivy_kinds(corpus: Path, folder: Path) -> Kinds:
    fields, analyser = tantivy.SchemaBuilder(), tantivy_analyser()
    fields.add_text_field("id", stored=True, tokenizer_name="raw")
    fields.add_text_field("text", stored=True, tokenizer_name="arabic")
    fields.add_text_field("shelf", stored=True, fast=True, tokenizer_name="raw")
    fields.add_integer_field("year", stored=True, fast=True, indexed=True)
    folder.mkdir()
    index = tantivy.Index(schema := fields.build(), str(folder))
    index.register_tokenizer("arabic", analyser)
    writer = index.writer(1 << 30)
    for record in records(corpus):
        writer.add_document(tantivy.Document(**record))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, writer = index.searcher(), index.writer()
    decade = Query.range_query(schema, "year", tantivy.FieldType.Integer, *DECADE)

    def terms(words: list[str], occur: Occur = Occur.Should) -> Query:
        stems = analyser.analyze(" ".join(words))
        return Query.boolean_query([(occur, Query.term_query(schema, "text", stem, "freq")) for stem in stems])

    def best(query: Query, **options: str) -> object:
        return searcher.search(query, 10, count=False, **options)

    def page(words: list[str]) -> object:
        result = searcher.search(query := terms(words), 10, count=True)
        generator = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
        snippets = (generator.snippet_from_doc(searcher.doc(address)) for _, address in result.hits)
        return result.count, [(snippet.fragment(), snippet.highlighted()) for snippet in snippets]

    def prefix(words: list[str]) -> object:
        """Clitics may come first, as they may in arsearch."""
        return best(Query.regex_query(schema, "text", f"[وف]?[بل]?(ال)?{prefix_of(words).removeprefix('ال')}.*"))

    def facets(words: list[str]) -> object:
        return best(query := terms(words)), searcher.aggregate(query, {"shelves": {"terms": {"field": "shelf"}}})

    def add(words: list[str]) -> object:
        writer.add_document(tantivy.Document(**new_record(words)))
        writer.commit()
        index.reload()
        return index.searcher().search(terms(words[:1]), 10, count=False)

    return {
        "A page: total and snippets": page,
        "Phrase": lambda words: best(index.parse_query(f'"{" ".join(words[:OPERANDS])}"', ["text"])),
        "All words": lambda words: best(terms(words[:OPERANDS], Occur.Must)),
        "Prefix": prefix,
        "Filter": lambda words: best(Query.boolean_query([(Occur.Must, terms(words)), (Occur.Must, decade)])),
        "Sort": lambda words: best(terms(words), order_by_field="year"),
        "Facets": facets,
        "Add one, then search": add,
    }


def seconds(search: Callable[[list[str]], object], queries: list[list[str]]) -> float:
    started = time.perf_counter()
    for words in queries:
        search(words)
    return time.perf_counter() - started


def main(corpus: Path, scratch: Path) -> None:
    """Queries have two words or more that Tantivy keeps, and letters only, which neither parser reads as syntax."""
    analyser = tantivy_analyser()
    runs = ([word for word in text.split() if word.isalpha()] for text in sample_queries(corpus, 5 * (WARM_UP + TIMED)))
    queries = [words for words in runs if len(analyser.analyze(" ".join(words[:2]))) == 2][: WARM_UP + TIMED]
    engines = arsearch_kinds(corpus, scratch / "arsearch"), tantivy_kinds(corpus, scratch / "tantivy")
    print_row(["Kind", "arsearch, µs", "Tantivy, µs", "Times as fast"])
    print_row(["---", *["--:"] * 3])
    for kind in engines[0]:
        turns = [
            [seconds(engine[kind], queries[start : start + TURN]) for engine in engines]
            for start in range(0, len(queries), TURN)
        ][WARM_UP // TURN :]
        own, peer = (sum(column) / len(queries[WARM_UP:]) * 1e6 for column in zip(*turns, strict=True))
        print_row([kind, round(own), round(peer), f"{peer / own:.2f}"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        main(Path(sys.argv[1]), Path(temporary))
