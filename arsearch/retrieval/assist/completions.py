"""Complete a query as it is typed, with the frequent words and phrases of live documents."""

import bisect
import itertools
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from arsearch.analysis.alphabet import fold
from arsearch.analysis.pieces import CONTENT_WORD, STOP_WORD
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.errors import InputError
from arsearch.indexing.channels import FORM, KEY_ROW
from arsearch.indexing.segment import StoredText, piece_at
from arsearch.keyphrases.surface import without_marks
from arsearch.retrieval.assist.usage import WRITTEN_WORD, Usage, by_frequency, occurrences, usages_of, usual_spelling
from arsearch.retrieval.query.parser import QUOTES, parse_query
from arsearch.retrieval.query.tree import check_length
from arsearch.retrieval.query.words import words_of
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL, ranking_for
from arsearch.retrieval.request import Request

FORM_ROW = int(KEY_ROW[FORM])
CONTEXT_WORDS = 3
MAX_ADDED_WORDS = 3  # A continuation runs over stop words to the next content word.
# Phrases are counted in a sample of each segment, which ends at either limit.
SAMPLE_MATCHES, SAMPLE_TOKENS = 1000, 1_000_000
MAX_NARROWING_FORMS = 200
SPARE = 4  # Each segment offers this many times what is wanted, since their favourites differ.

CLOSING_QUOTES = {"«": "»", "“": "”"}

_WORD = re.compile(WRITTEN_WORD)
# An operator with the one word that it governs; or punctuation, which no offered phrase crosses.
_OPERATOR = re.compile(
    rf"""(?<![^\s(])(?:[+\-−=] | (?:AND|OR|NOT)\s+ | [^\W\d][\w.]{{0,200}}+:(?=\S))++(?P<operand>[^\s(){QUOTES}]*)
    | (?!{WRITTEN_WORD})\S""",
    re.VERBOSE,
)


class _Tail(NamedTuple):
    """The end of a query, which is to be continued."""

    start: int
    closing: str = ""
    is_one_word: bool = False


def complete(engine: Engine, text: str, k: int = 8) -> list[str]:
    """Return up to k whole queries that continue the text and have hits, the likeliest first.

    Its last word counts as unfinished unless a space follows it. A quotation mark that is open gets closed.
    """
    check_length(text)
    if not isinstance(k, int) or k < 0:
        raise InputError(f"k must be a whole number, 0 or more, not {k!r}")
    tail = _tail(text)
    typed = _last_words(text[tail.start :])
    if not typed or not k:
        return []
    head, kept = text[: tail.start], text[tail.start :][: typed[0][0]]
    prepared = engine.prepare(ranking_for(ALL, DEFAULT_MODEL, engine.snapshot.manifest.settings))

    def has_hits(ending: str) -> bool:
        words = kept + ending
        query = head + (words + tail.closing if tail.closing or tail.is_one_word else f'"{words}"')
        return bool(Request(engine, prepared, parse_query(query), needs_all=True).best(1)[1])

    endings = _endings(usages_of(engine), [form for _, form in typed], text[-1].isspace(), tail.is_one_word, k)
    queries = ((head + kept + ending + tail.closing, ending) for ending in by_frequency(endings))
    return list(itertools.islice((query for query, ending in queries if query != text and has_hits(ending)), k))


def _tail(text: str) -> _Tail:
    """Find the words at the end that belong together: no phrase runs into or out of an operator."""
    quotes = [at for at, character in enumerate(text) if character in QUOTES]
    if len(quotes) % 2:
        return _Tail(quotes[-1] + 1, closing=CLOSING_QUOTES.get(text[quotes[-1]], '"'))
    operators = list(_OPERATOR.finditer(text))
    if not operators:
        return _Tail(0)
    last = operators[-1]
    if last["operand"] is not None and last.end() == len(text):
        return _Tail(last.start("operand"), is_one_word=True)
    return _Tail(last.end())


def _endings(usages: list[Usage], forms: list[str], is_finished: bool, is_one_word: bool, k: int) -> Counter[str]:
    context, prefix = (forms, "") if is_finished else (forms[:-1], forms[-1])
    if is_one_word:
        return Counter() if context else _words(usages, prefix, SPARE * k)
    endings = _phrases(usages, context, prefix, k + 1) if context else _words(usages, prefix, k + 1)
    if endings and prefix:
        endings |= _phrases(usages, _forms(by_frequency(endings)[0]), "", k)
    return endings


def _forms(text: str) -> list[str]:
    return [word.form for word in words_of(text)]


def _last_words(text: str) -> list[tuple[int, str]]:
    """Return the start and form of the last few words, of those that only spaces follow."""
    typed: list[tuple[int, str]] = []
    stop = len(text)
    for word in reversed(list(_WORD.finditer(text))[-CONTEXT_WORDS - 1 :]):
        forms = _forms(word[0])
        if text[word.end() : stop].strip() or not forms:
            break
        typed[:0] = [(word.start(), form) for form in forms]
        stop = word.start()
    return typed


def _places(usage: Usage, prefix: str) -> tuple[int, int]:
    """Return the range of the word list that starts with a prefix."""
    forms = usage.wordlist.forms
    return bisect.bisect_left(forms, prefix), bisect.bisect_left(forms, prefix + "\U0010ffff")


def _words(usages: list[Usage], prefix: str, k: int) -> Counter[str]:
    """Count the most frequent words that start with a prefix, stop words aside."""
    offered: set[str] = set()
    for usage in usages:
        low, high = _places(usage, prefix)
        counts = usage.counts.of_key[FORM][usage.wordlist.keys[low:high]]
        offered.update(usage.wordlist.forms[low + at] for at in np.argsort(-counts)[: SPARE * k].tolist())
    forms = list(offered)
    frequencies = Counter(dict(zip(forms, occurrences(usages, forms), strict=True)))
    spelt = ((usual_spelling(usages, form), frequencies[form]) for form in by_frequency(frequencies))
    useful = ((word, count) for word, count in spelt if not all(own.is_stop for own in words_of(word)))
    return Counter(dict(itertools.islice(useful, k)))


def _phrases(usages: list[Usage], context: list[str], prefix: str, k: int) -> Counter[str]:
    """Count the most frequent phrases in which the context goes on with a word that has the prefix."""
    spellings: Counter[str] = Counter()
    for usage in usages:
        rows, weight = _sample(usage, context, prefix)
        for row, count in Counter(map(tuple, rows.tolist())).most_common(SPARE * k):
            words = (usage.segment.text.pieces.text(piece) for piece in row if piece)
            spellings[without_marks(" ".join(words))] += round(count * weight)
    phrases: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for spelling in by_frequency(spellings):
        phrases[usual.setdefault(fold(spelling).casefold(), spelling)] += spellings[spelling]
    return phrases


def _sample(usage: Usage, context: list[str], prefix: str) -> tuple[Array, float]:
    """Return the pieces of a sample of the phrases, a row each, and how many phrases each stands for."""
    segment, (low, high) = usage.segment, _places(usage, prefix)
    keys, places = segment.key_numbers(context), usage.wordlist.place_of_piece
    among = np.logical_and.reduce([usage.documents_with(key) for key in keys[:, None]])
    if high - low <= MAX_NARROWING_FORMS:
        among &= usage.documents_with(usage.wordlist.keys[low:high])
    documents = np.flatnonzero(among)
    rows = np.zeros((SAMPLE_MATCHES, len(context) + MAX_ADDED_WORDS), np.int32)
    expect(min(len(documents) * segment.mean_tokens, SAMPLE_TOKENS) * 0.5e-6)
    found, read = _collect(segment.text, segment.width, keys, places, low, high, documents, rows)
    return rows[:found], len(documents) / max(read, 1)


@kernel
def _collect(
    text: StoredText, width: int, context: Array, places: Array, low: int, high: int, documents: Array, rows: Array
) -> tuple[int, int]:
    """Fill `rows` with phrases; return their number, and that of the documents read."""
    found, tokens = 0, 0
    for read in range(len(documents)):
        start, stop = text.bounds[text.first_spans[documents[read]]], text.bounds[text.first_spans[documents[read] + 1]]
        for position in range(start, stop):
            if text.keys[FORM_ROW, piece_at(text, width, position)] == context[0]:
                is_phrase = _read_phrase(text, width, context, position, rows, found)
                found += 1 if is_phrase and low <= places[rows[found, len(context)]] < high else 0
                if found == len(rows):
                    return found, read + 1
        tokens += stop - start
        if tokens > SAMPLE_TOKENS:
            return found, read + 1
    return found, len(documents)


@helper
def _read_phrase(text: StoredText, width: int, context: Array, position: int, rows: Array, row: int) -> bool:
    """Copy the context and the words after it, up to a content word, and pad with zeros; say if there were such."""
    is_whole = False
    for place in range(len(context) + MAX_ADDED_WORDS):
        piece = 0 if is_whole else piece_at(text, width, position + place)
        if not is_whole and text.kinds[piece] < STOP_WORD:
            return False
        if place < len(context) and text.keys[FORM_ROW, piece] != context[place]:
            return False
        rows[row, place] = piece
        is_whole = is_whole or (place >= len(context) and text.kinds[piece] == CONTENT_WORD)
    return is_whole
