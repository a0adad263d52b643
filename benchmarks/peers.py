"""Each engine as a process that builds an index or answers queries. `compare.py` runs this.

    peers.py ENGINE build CORPUS.jsonl FOLDER
    peers.py ENGINE search QUERIES.jsonl FOLDER     prints a line a query: [seconds, [ids of the top 10]]

The peers get what a careful user would give them: the Snowball Arabic stemmer, a stop list, and all cores.
"""

import gc
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

# The timed search, and the untimed step from its result to ids.
Searcher = tuple[Callable[[str], Any], Callable[[Any], list[str]]]

FUNCTION_WORDS = Path(__file__).parent.parent / "arsearch/analysis/data/function_words.txt"
VOWELS = re.compile("[\u0640\u064b-\u065f\u0670\u06d6-\u06ed]")


def stop_words() -> list[str]:
    """Return arsearch's own stop list, without the forms that it derives by rule."""
    groups = re.findall(r"^\[[^\]]* stop[^\]]*\]\n([^\[]*)", FUNCTION_WORDS.read_text(encoding="utf-8"), re.MULTILINE)
    return sorted(set(re.split(r"[\s/]+", " ".join(groups).strip())))


def read(path: Path) -> Iterator[tuple[str, str]]:
    with path.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            yield record["_id"], f"{record.get('title', '')}\n{record['text']}"


def tantivy_analyser() -> Any:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for step in (Filter.lowercase(), Filter.custom_stopword(stop_words()), Filter.stemmer("arabic")):
        builder = builder.filter(step)
    return builder.build()


def build_tantivy(corpus: Path, folder: Path) -> None:
    import tantivy

    fields = tantivy.SchemaBuilder()
    for name, tokenizer in (("id", "raw"), ("text", "arabic")):
        fields.add_text_field(name, stored=True, tokenizer_name=tokenizer)
    index = tantivy.Index(fields.build(), str(folder))
    index.register_tokenizer("arabic", tantivy_analyser())
    writer = index.writer(1 << 30, os.cpu_count())
    for name, text in read(corpus):
        writer.add_document(tantivy.Document(id=name, text=text))
    writer.commit()
    writer.wait_merging_threads()


def open_tantivy(folder: Path) -> Searcher:
    from tantivy import Index, Occur, Query

    index, analyser = Index.open(str(folder)), tantivy_analyser()
    schema, searcher = index.schema, index.searcher()

    def search(text: str) -> Any:
        clauses = [(Occur.Should, Query.term_query(schema, "text", stem, "freq")) for stem in analyser.analyze(text)]
        return searcher.search(Query.boolean_query(clauses), 10, count=False)

    return search, lambda result: [searcher.doc(address)["id"][0] for _, address in result.hits]


def build_bm25s(corpus: Path, folder: Path) -> None:
    import bm25s
    from Stemmer import Stemmer

    names, texts = zip(*read(corpus), strict=True)
    plain, retriever = [VOWELS.sub("", text) for text in texts], bm25s.BM25()
    stems = bm25s.tokenize(plain, stopwords=stop_words(), stemmer=Stemmer("arabic"), show_progress=False)
    retriever.index(stems, show_progress=False)
    retriever.save(str(folder))
    (folder / "names.json").write_text(json.dumps(names))


def open_bm25s(folder: Path) -> Searcher:
    import bm25s
    from Stemmer import Stemmer

    retriever, stemmer, stops = bm25s.BM25.load(str(folder), backend="numba"), Stemmer("arabic"), set(stop_words())
    names = json.loads((folder / "names.json").read_text())

    def search(text: str) -> Any:
        words = [word for word in re.findall(r"\w+", VOWELS.sub("", text).lower()) if word not in stops]
        return retriever.retrieve([stemmer.stemWords(words or ["?"])], k=10, show_progress=False)

    return search, lambda found: [names[at] for at, score in zip(found[0][0], found[1][0], strict=True) if score]


def open_arsearch(folder: Path, **options: Any) -> Searcher:
    import arsearch

    index = arsearch.open_index(folder)
    return lambda text: index.search(text, **options), lambda hits: [hit.id for hit in hits]


BUILDERS = {"tantivy": build_tantivy, "bm25s": build_bm25s}
OPENERS: dict[str, Callable[[Path], Searcher]] = {
    "tantivy": open_tantivy,
    "bm25s": open_bm25s,
    "arsearch": open_arsearch,
    "arsearch-term": lambda folder: open_arsearch(folder, unit="term"),
    "arsearch-expand": lambda folder: open_arsearch(folder, expand=True),
}


def main(engine: str, job: str, file: Path, folder: Path) -> None:
    if job == "build":
        BUILDERS[engine](file, folder)
        return
    search, ids_of = OPENERS[engine](folder)
    answers = []
    ids_of(search("كتاب"))
    gc.collect()
    gc.freeze()  # Or one query would pay for a walk through all that numba has loaded.
    for _, text in read(file):
        started = time.perf_counter()
        result = search(text)
        answers.append((time.perf_counter() - started, ids_of(result)))
    print("\n".join(map(json.dumps, answers)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
