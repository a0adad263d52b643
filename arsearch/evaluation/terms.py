"""Other terms than the index's own: a baseline's, a function's, or its own words under another stop list."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from arsearch.analysis.tokens import analyze
from arsearch.compute.threads import spans
from arsearch.errors import InputError
from arsearch.evaluation.baselines import BASELINES, normalised
from arsearch.evaluation.collection import Collection
from arsearch.evaluation.index_ranker import searched_texts
from arsearch.evaluation.systems import System, TermsFunction
from arsearch.sources import read_text

NO_STOP_LIST = "none"
_CHUNKS_PER_BATCH = 20_000


class Word(NamedTuple):
    text: str
    lemma: str
    is_stop: bool


class Verbatim(str):
    """A term that is a word as written, left for the index to analyse."""


class Terms:
    """Makes a system's function from text to terms. All but users' functions cut words as the index does."""

    def __init__(self, collection: Collection, stop_lists: Mapping[str, Iterable[str]]) -> None:
        self._collection = collection
        self._stop_lists = {name: _stop_words(name, words) for name, words in stop_lists.items()}

    def of(self, system: System) -> TermsFunction:
        if system.function:
            return system.function
        is_stop, terms_of_word = self._stop_test(system.option("stop")), _terms_of_word(system)

        @cache
        def terms_of_chunk(chunk: str) -> list[Hashable]:
            return [term for word in self._words[chunk] if not is_stop(word) for term in terms_of_word(word)]

        return lambda text: chain.from_iterable(map(terms_of_chunk, text.split()))

    def _stop_test(self, name: str | None) -> Callable[[Word], bool]:
        if name is None:
            return lambda word: word.is_stop
        if name not in self._stop_lists and name.lower() != NO_STOP_LIST:
            path = self._collection.files[f"stop={name}"] = Path(name).expanduser()
            self._stop_lists[name] = _stop_words(name, read_text(path).splitlines())
        listed = self._stop_lists.get(name, ())
        return lambda word: normalised(word.text) in listed

    @cached_property
    def _words(self) -> dict[str, list[Word]]:
        """The words of each distinct chunk between white space, in the documents and the queries."""
        of_documents = (text for _, texts in searched_texts(self._collection.index) for text in texts)
        texts = chain(self._collection.queries.values(), of_documents)
        chunks = list(dict.fromkeys(chunk for text in texts for chunk in text.split()))
        words: dict[str, list[Word]] = {chunk: [] for chunk in chunks}
        for start, stop in spans(len(chunks), _CHUNKS_PER_BATCH):
            for chunk, word in _analysed(chunks[start:stop]):
                words[chunk].append(word)
        return words


def _analysed(chunks: list[str]) -> Iterator[tuple[str, Word]]:
    position, end = 0, len(chunks[0])
    for token in analyze("\n".join(chunks)):
        while token.start >= end:
            position += 1
            end += 1 + len(chunks[position])
        yield chunks[position], Word(token.text, token.lemma, token.is_stop)


def _terms_of_word(system: System) -> Callable[[Word], Iterable[Hashable]]:
    if system.units in BASELINES:
        terms = BASELINES[system.units](**{"n": n} if (n := system.option("n")) else {})
        return lambda word: terms(word.text)

    def own(word: Word) -> list[str]:
        if not word.is_stop:
            return [Verbatim(word.text)]
        # The index would drop this word, so it becomes a term like a baseline's.
        return [normalised(word.text) if system.units == "form" else word.lemma]

    return own


def _stop_words(name: str, lines: Iterable[str]) -> frozenset[str]:
    """Whatever is not a word separates words. As in Lucene's and Snowball's lists, # or | starts a comment."""
    if isinstance(lines, str | Path):
        raise InputError(f"the stop list {name} must be a list of words; a file is named as in term:stop=FILE")
    text = "\n".join(str(line).partition("#")[0].partition("|")[0] for line in lines)
    return frozenset(normalised(token.text) for token in analyze(text))
