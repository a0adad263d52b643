"""The words of documents, as every keyphrase method sees them."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.grammar import CLASSES
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.wordlists import function_words
from arsearch.analysis.text import DEFAULT_TAGGER, Text, encode_fields, finish_text
from arsearch.analysis.tokens import penn_tag
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.keyphrases.surface import as_opening, without_marks

type Fields = tuple[str, str]  # A document's title and body.

BATCH_CHARACTERS, BATCH_DOCUMENTS = 2_000_000, 2000
# A thread keeps its vocabulary between calls until it outgrows one of these.
MAX_KEPT_PIECES, MAX_KEPT_BYTES = 150_000, 16 << 20
NOUN_TAGS = frozenset({"NN", "NNS", "NNP"})
NOMINAL_TAGS = NOUN_TAGS | {"JJ"}


@functools.cache
def foreign_stop_words() -> frozenset[str]:
    """Return the listed words, also capitalised. In capitals, as US or WHO, they are names."""
    _, _, listed = Path(__file__).with_name("foreign_stop_words.txt").read_text("utf-8").partition("\n")
    return frozenset(listed.split() + listed.title().split())


class Word(NamedTuple):
    """A written word with one tag. All its occurrences share this object."""

    written: str  # Without marks.
    opening: str  # As it is written at the start of a phrase.
    lemma: str
    tag: str  # A reduced Penn tag.
    is_stop: bool
    flags: int
    frequency: int  # The column FREQUENCY of `analysis.pieces`.

    @property
    def has_pronoun(self) -> bool:
        return self.flags & pieces.HAS_PRONOUN != 0


class Words(NamedTuple):
    """One document: the words of its title, then those of its body."""

    words: list[Word]
    gaps: list[int]  # The kind of piece before each word, from FIELD_END to SPACE.
    title_length: int

    def sentences(self) -> list[list[Word]]:
        """Return the words of each sentence. The title's come first."""
        starts = [position for position, gap in enumerate(self.gaps) if gap <= pieces.SENTENCE_END]
        return [self.words[start:stop] for start, stop in itertools.pairwise([*starts, len(self.words)])]

    def runs(self, is_wanted: Callable[[Word], bool]) -> Iterator[range]:
        """Yield the positions of each maximal run of wanted words.

        Clitics count as the words that they are: an attached conjunction or preposition starts a
        new run, and an attached pronoun ends one.
        """
        start, is_closed = None, False
        for position, (word, gap) in enumerate(zip(self.words, self.gaps, strict=True)):
            wanted = is_wanted(word)
            is_parted = gap < pieces.SPACE or word.flags & pieces.STARTS_RUN
            if start is not None and (is_closed or is_parted or not wanted):
                yield range(start, position)
                start = None
            if wanted and start is None:
                start = position
            is_closed = word.has_pronoun
        if start is not None:
            yield range(start, len(self.words))


class Reader:
    """A vocabulary, with a `Word` for each piece and class that has been asked for."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self._words: dict[int, Word] = {}

    @property
    def is_full(self) -> bool:
        written = self.vocabulary.pieces
        return written.length > MAX_KEPT_PIECES or len(written.data) > MAX_KEPT_BYTES

    def analyse(self, batch: Iterable[Fields]) -> Text:
        tokens = self.vocabulary.scan(encode_fields(itertools.chain.from_iterable(batch)))
        return finish_text(self.vocabulary, tokens, DEFAULT_TAGGER)

    def documents(self, text: Text) -> list[Words]:
        kinds = text.table[text.tokens, pieces.KIND]
        positions = np.flatnonzero(kinds >= pieces.STOP_WORD)
        words = list(map(self._word, (text.tokens[positions] * CLASSES + text.tags[positions]).tolist()))
        # Before the very first word, index -1 finds the last field's end.
        gaps = np.minimum(kinds[positions - 1], pieces.SPACE)
        edges = np.searchsorted(positions, text.bounds)
        gaps[edges[edges < len(gaps)]] = pieces.FIELD_END
        spans = zip(edges[:-1:2].tolist(), edges[1::2].tolist(), edges[2::2].tolist(), strict=True)
        return [Words(words[start:stop], gaps[start:stop].tolist(), body - start) for start, body, stop in spans]

    def _word(self, number: int) -> Word:
        word = self._words.get(number)
        if word is None:
            word = self._words[number] = self._describe(*divmod(number, CLASSES))
        return word

    def _describe(self, piece: int, word_class: int) -> Word:
        vocabulary = self.vocabulary
        row = vocabulary.table[piece].tolist()
        flags, written = row[pieces.FLAGS], without_marks(vocabulary.pieces.text(piece))
        opening, tag = as_opening(written, row[pieces.CLITICS]), penn_tag(flags, word_class)
        if flags & pieces.IS_FUNCTION_WORD:
            _, _, tag, _ = function_words()[vocabulary.lexicon.entries[row[pieces.ENTRY], tables.LEMMA]]
        lemma = vocabulary.keys.text(row[pieces.TERM])
        is_stop = row[pieces.KIND] == pieces.STOP_WORD or written in foreign_stop_words()
        return Word(written, opening, lemma, tag, is_stop, flags, row[pieces.FREQUENCY])


_thread = threading.local()


def read_batches[R](documents: Iterable[Fields], describe: Callable[[Reader, Text], list[R]]) -> Iterator[R]:
    """Analyse documents a bounded batch at a time, and yield what `describe` makes of each.

    A piece's analysis depends on its letters alone, so reusing a vocabulary changes no result.
    """
    for batch in _batches(documents):
        # The thread gives up its reader meanwhile, so that one left half updated is never used again.
        reader = vars(_thread).pop("reader", None) or Reader()
        results = describe(reader, reader.analyse(batch))
        if not reader.is_full:
            _thread.reader = reader
        yield from results


def read_words(documents: Iterable[Fields]) -> Iterator[Words]:
    return read_batches(documents, Reader.documents)


def _batches(documents: Iterable[Fields]) -> Iterator[list[Fields]]:
    batch, characters = [], 0
    for title, body in documents:
        batch.append((title, body))
        characters += len(title) + len(body)
        if characters >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
