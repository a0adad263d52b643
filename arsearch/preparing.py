"""Do each kind of work once, so that the lexicon and every kernel are compiled before anyone waits for them.

`python -m arsearch.preparing` rewrites the list of kernels that a first run compiles ahead.
"""

import tempfile
from pathlib import Path

import arsearch
from arsearch import sample
from arsearch.compute.cache import cache_folder
from arsearch.compute.kernels import pinned, used_recipes
from arsearch.errors import StorageError
from arsearch.index import Index
from arsearch.retrieval.matching.positions import LISTING_COST, MIN_TOKENS
from arsearch.retrieval.results.hits import hit_record

WARMING_CHARACTERS, WARMED_FIELDS = 200, 8


def prepare() -> Path:
    """Fill the cache with all that arsearch compiles; return its folder."""
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StorageError(f"cannot write the cache {folder}: {error.strerror}; set ARSEARCH_CACHE") from error
    with pinned(compiled=True), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _rehearse(Path(scratch))
    return folder


def rehearse_searches(index: Index) -> None:
    """Search in every way, with words of the index's own."""
    document = next((document for document in index if document.text.strip()), None)
    words = [word for word in (document.text[:WARMING_CHARACTERS] if document else "").split() if word.isalpha()]
    word = max(words, key=len, default="كتاب")
    text = " ".join([*words[:8], word])
    typo = f"{text[:-1]}ظ"
    index.search_many([word, text])
    for query in (
        word,
        text,
        f'"{text}" -{word}ظ',
        f"{word[:4]}*",
        f"title:{word} root:{word}",
        f"+{word} ظغظغظ",
        typo,
    ):
        hits = index.search(arsearch.parse_query(query))
        _ = hits.total, [hit_record(hit) for hit in hits], index.suggest(query), index.complete(query)
    for unit in index.units:
        index.search(word, unit=unit)
    # One unit compiles what all need, and its norms last only until the next commit.
    index.search(word, unit=index.units[0], model="cosine")
    index.search(text, expand=True)
    for field in index.searcher.engine.fields.all[:WARMED_FIELDS]:
        if not field.is_role:
            index.search(word, sort=field.name).facets(field.name)
            index.search(word, sort=field.name, match="any")
    index.search(" ".join(map(str, range(2000))))  # So many words make the string tables grow.
    if document:
        index.similar(document.id)


def _rehearse(scratch: Path) -> None:
    """The commonest work comes first, since that is the order in which a first run compiles ahead."""
    arsearch.index_files(sample.CORPUS, scratch / "sample")
    with arsearch.open_index(scratch / "sample") as index:
        rehearse_searches(index)
        first, second, *_ = index
        index.add([second])
        index.delete(first.id)
        rehearse_searches(index)
        index.postings(second.title.split()[0])
        index.phrases(top=1)
    arsearch.check_index(scratch / "sample")
    arsearch.analyze(first.text)
    arsearch.noun_phrases(first.text)
    arsearch.extract_keyphrases(first.text, first.title)
    arsearch.build_index([first], scratch / "rules", tagger="rules").search(first.title)
    _rehearse_reading(first.title, scratch / "long")


def _rehearse_reading(phrase: str, folder: Path) -> None:
    """Positions are listed once phrases have read much text, and a prefix is read where its key has other words."""
    text = "الطالب والطلاب، " * MIN_TOKENS + phrase
    with arsearch.build_index([{"id": "long", "text": text}], folder, units="term") as index:
        for query in ["طال*", *[f'"{phrase}"'] * 2 * LISTING_COST]:
            index.search(arsearch.parse_query(query))


if __name__ == "__main__":
    from arsearch.compute.ahead import RECIPES

    prepare()
    RECIPES.write_bytes(b"".join(recipe.line + b"\n" for recipe in used_recipes))
