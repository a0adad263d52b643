"""Give a query's words and phrases the synonyms that the index keeps. They are recognised by their lemmas."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from arsearch.retrieval.assist.splicing import PlainText
from arsearch.retrieval.assist.usage import TYPED_WORD
from arsearch.retrieval.query.tree import AllOf, AnyOf, Either, Group, Node, Not, Plain, Query, Required, Words
from arsearch.retrieval.query.words import Word, words_of
from arsearch.retrieval.ranking.engine import Engine

type Choices = tuple[tuple[str, float], ...]
type Lemmas = tuple[str, ...]
WEIGHT = 0.8  # Other things being equal, the word that was typed comes first.
MAX_ADDED = 256  # To one query. Words that come after that are searched as they are.


class _Thesaurus(NamedTuple):
    members: dict[Lemmas, dict[str, Lemmas]]  # Of all the groups that have a word or phrase.
    openings: set[Lemmas]  # The first words of the members, however many.

    def of(self, lemmas: Lemmas) -> list[str]:
        return [member for member, own in self.members.get(lemmas, {}).items() if own != lemmas]


def with_synonyms(engine: Engine, query: Query) -> Query:
    return replace(query, nodes=_Widener(engine).side_by_side(query.nodes))


def with_synonyms_of(engine: Engine, choices: Choices) -> Choices:
    """Add the synonyms of the first of a word's alternatives."""
    synonyms = engine.derived(_thesaurus).of(_lemmas(words_of(choices[0][0])))
    return choices + tuple((synonym, WEIGHT) for synonym in synonyms[:MAX_ADDED])


class _Widener:
    def __init__(self, engine: Engine) -> None:
        self.fields, self.thesaurus, self.room = engine.fields, engine.derived(_thesaurus), MAX_ADDED
        self.words_of = functools.cache(words_of)

    def side_by_side(self, nodes: Sequence[Node]) -> tuple[Node, ...]:
        plain = PlainText([node if isinstance(node, Plain) else self._operand(node) for node in nodes])
        return plain.with_words(list(self._groups(plain.text)))

    def _operand(self, node: Node) -> Node:
        match node:
            case Plain() if synonyms := self._take(_lemmas(self.words_of(node.text))):
                return _either(node.text, synonyms)
            case Words(level="term", is_quoted=False) if not node.field or self.fields.named(node.field):
                synonyms = self._take(_lemmas(self.words_of(node.text)))
                return AnyOf((node, *(replace(node, text=text) for text in synonyms))) if synonyms else node
            case Required() | Not():
                return replace(node, node=self._operand(node.node))
            case AllOf() | AnyOf():
                return replace(node, nodes=tuple(map(self._operand, node.nodes)))
            case Group():
                return Group(self.side_by_side(node.nodes))
        return node

    def _groups(self, text: str) -> Iterator[tuple[int, int, Either]]:
        """The longest member wins. A synonym of a phrase stands in for each of its words, and counts as they do."""
        typed, first = list(TYPED_WORD.finditer(text)), 0
        while first < len(typed):
            lemmas: Lemmas = ()
            longest, stop = lemmas, first + 1
            for last in range(first, len(typed)):
                lemmas += _lemmas(self.words_of(typed[last][0]))
                is_parted = last > first and not text[typed[last - 1].end() : typed[last].start()].isspace()
                if is_parted or lemmas not in self.thesaurus.openings:
                    break
                if lemmas in self.thesaurus.members:
                    longest, stop = lemmas, last + 1
            synonyms = self._take(longest)
            for word in typed[first:stop] if synonyms else ():
                if _has_content(self.words_of(word[0])):
                    yield word.start(), word.end(), _either(word[0], synonyms)
            first = stop

    def _take(self, lemmas: Lemmas) -> list[str]:
        synonyms = self.thesaurus.of(lemmas)[: self.room]
        self.room -= len(synonyms)
        return synonyms


def _either(typed: str, synonyms: Sequence[str]) -> Either:
    return Either(((typed, 1.0), *((synonym, WEIGHT) for synonym in synonyms)))


def _thesaurus(engine: Engine) -> _Thesaurus:
    return _read(engine.snapshot.manifest.synonyms)


@functools.lru_cache(maxsize=4)  # Most commits keep the synonyms.
def _read(groups: tuple[tuple[str, ...], ...]) -> _Thesaurus:
    members: dict[Lemmas, dict[str, Lemmas]] = {}
    for group in groups:
        own = {member: _lemmas(words) for member in group if _has_content(words := words_of(member))}
        for lemmas in own.values():
            members.setdefault(lemmas, {}).update(own)
    return _Thesaurus(members, {lemmas[: last + 1] for lemmas in members for last in range(len(lemmas))})


def _lemmas(words: Sequence[Word]) -> Lemmas:
    return tuple(word.term for word in words)


def _has_content(words: Sequence[Word]) -> bool:
    return not all(word.is_stop for word in words)
