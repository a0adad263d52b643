"""Doubt a word that documents have only in other forms. A typo or half a word may have a lemma by chance.

So الرباض is a plural of رابض, and القد a noun. To overrule a word that finds hits takes strong evidence.
"""

import re
from collections.abc import Mapping

from arsearch.indexing.channels import TERM
from arsearch.retrieval.assist.context import Guess, in_context
from arsearch.retrieval.assist.guessing import OTHER_FORM, Guesser, Slot
from arsearch.retrieval.assist.spellings import LIKELY_EDIT
from arsearch.retrieval.assist.usage import occurrences
from arsearch.retrieval.matching.lists import FEW_WORDS
from arsearch.retrieval.query.tree import Query, Words
from arsearch.retrieval.query.words import Word, words_of

MAX_TRIED = 8
FEW_HITS = 5  # To find fewer says no more against a word than to find these.


def doubted(guesser: Guesser, typed: list[re.Match[str]]) -> list[Slot]:
    """Return the last such word of a short query that has better guesses, if any has."""
    if sum(not word.is_stop for word in words_of(guesser.text)) > FEW_WORDS:
        return []
    for place in reversed(range(len(typed))):
        words = words_of(typed[place][0])
        is_unwritten = len(words) == 1 and not words[0].is_stop and not occurrences(guesser.usages, [words[0].form])[0]
        if is_unwritten and (guesses := _better_guesses(guesser, typed, place, words[0])):
            return [Slot(*typed[place].span(), guesses, keeps_typed=True)]
    return []


def _better_guesses(guesser: Guesser, typed: list[re.Match[str]], place: int, word: Word) -> list[Guess]:
    """Return those with which a document has the query as a phrase, or else has all its words, as none has now."""
    text, (start, end) = guesser.text, typed[place].span()

    def has_phrase(text: str) -> bool:
        return bool(guesser.request(Query(text, (Words(text),))).best(1)[1])

    def has_words(text: str) -> bool:
        return guesser.request(text).total > 0

    if typed[1:] and has_phrase(text):
        return []
    costs = guesser.respellings(typed[place], word)
    if typed[1:]:
        rivals = [guesser.as_written(other).guesses for other in typed]
        rivals[place] = [guess for guess in guesser.guesses(costs) if guess.word.term != word.term]
        guesses = in_context(guesser.engine, rivals)[place][:MAX_TRIED]
        for has in (has_phrase, has_words):
            if has(text):
                return []
            if better := [guess for guess in guesses if has(text[:start] + guess.word.form + text[end:])]:
                return better
    return _far_commoner(guesser, typed[place][0], word, costs)


def _far_commoner(guesser: Guesser, text: str, word: Word, costs: Mapping[str, float]) -> list[Guess]:
    """Return the guesses that outweigh all that a word finds, and are not of its own root."""
    found = max(guesser.request(text).total, *occurrences(guesser.usages, [word.term], TERM), FEW_HITS)
    guesses = guesser.guesses({form: max(cost, LIKELY_EDIT) for form, cost in costs.items()})
    least = guesser.log_share(found) - OTHER_FORM
    return [guess for guess in guesses if guess.score > least and guess.word.root != word.root]
