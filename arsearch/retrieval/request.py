"""A request: one query on one snapshot. It works out its clauses, matches and highlights as they are needed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from arsearch.compute.kernels import Array, kernel
from arsearch.compute.sets import distinct
from arsearch.compute.strings import ABSENT
from arsearch.errors import InputError
from arsearch.indexing.segment import Segment
from arsearch.indexing.units import PHRASE, TERM, word_channel
from arsearch.retrieval import filters
from arsearch.retrieval.conditions import Pattern, documents_in_lists, documents_meeting, pattern_of
from arsearch.retrieval.engine import Engine, Prepared, Ranked
from arsearch.retrieval.highlights import Highlighter
from arsearch.retrieval.neighbours import phrases_containing
from arsearch.retrieval.plan import DF, FIRST, START, Clause, Plan, plan_queries
from arsearch.retrieval.query import Condition, Query, check_length
from arsearch.retrieval.weights import locate
from arsearch.retrieval.words import Word, words_of

MAX_EXPANSIONS = 64  # A prefix or a root matches every such word, and this many of them also score.


class Request:
    def __init__(
        self, engine: Engine, prepared: Prepared, query: str | Query, where: Mapping[str, Any] | None = None
    ) -> None:
        self.engine, self.prepared, self._given, self.where = engine, prepared, query, where

    @cached_property
    def query(self) -> Query:
        """The query, with each filter on a field that no document has turned back into text."""
        query = self._given if isinstance(self._given, Query) else Query(self._given)
        check_length(query.text)
        if not query.filters:
            return query
        fields = {field.casefold(): field for part in self.engine.parts for field in filters.columns(part.segment)}
        known = [replace(f, field=fields[f.field.casefold()]) for f in query.filters if f.field.casefold() in fields]
        others = [f for f in query.filters if f.field.casefold() not in fields]
        text = " ".join([query.text, *(f"{f.field}:{f.value}" for f in others if not f.is_negated)])
        negated = [Condition(f"{f.field}:{f.value}", is_negated=True) for f in others if f.is_negated]
        return Query(text, (*query.conditions, *negated), tuple(known))

    @cached_property
    def words(self) -> list[Word]:
        """The query's words, without its stop words."""
        return [word for word in words_of(self.query.text) if not word.is_stop]

    @cached_property
    def _patterns(self) -> dict[Condition, dict[Segment, Pattern]]:
        return {
            condition: {part.segment: pattern_of(part.segment, condition, words) for part in self.engine.parts}
            for condition in self.query.conditions
            if (words := words_of(condition.words))
        }

    @cached_property
    def _wildcards(self) -> list[dict[Segment, Pattern]]:
        return [p for c, p in self._patterns.items() if c.level in ("prefix", "root") and not c.is_negated]

    @cached_property
    def clauses(self) -> list[Clause]:
        ranking = self.prepared.ranking
        clauses = plan_queries([self.query.text], self.prepared.channel_bits, ranking.shapes_query).query()
        if ranking.widens_single_word and ranking.channels[-1] >= PHRASE and len(self.words) == 1:
            for channel in (channel for channel in ranking.channels if channel >= PHRASE):
                clauses += phrases_containing(self.engine, channel, [self.words[0].keys[TERM]])
        if (nearest := word_channel(ranking.channels, TERM)) is not None:
            for patterns in self._wildcards:
                clauses += _expansions(self.engine, patterns, nearest)
        return clauses

    @cached_property
    def plan(self) -> Plan:
        plan = Plan.of([self.clauses])
        self.engine.count(plan)
        return plan

    @cached_property
    def _needs_no_word(self) -> bool:
        """Whether meeting the conditions and filters is enough, so that the words only rank."""
        if any(not condition.is_negated for condition in self._patterns):
            return bool(self.words or self._wildcards)
        return not self.query.text.strip(". ") and bool(self.where or any(not f.is_negated for f in self.query.filters))

    @cached_property
    def allowed(self) -> list[Array]:
        """For each part, the live documents that pass the filters and the conditions."""
        if not isinstance(self.where or {}, Mapping):
            raise InputError(f"where must map fields to values, and is {self.where!r}")
        tests = [(field, filters.given_value(value), False) for field, value in (self.where or {}).items()]
        tests += [(f.field, filters.typed_value(f.value), f.is_negated) for f in self.query.filters]
        channels, masks = self.engine.snapshot.manifest.settings.channels, []
        for part, lists in zip(self.engine.parts, self.engine.lists, strict=True):
            mask = part.live
            for field, wanted, is_negated in tests:
                mask = mask & (filters.matching(part.segment, field, wanted) != is_negated)
            for condition, patterns in sorted(self._patterns.items(), key=lambda item: item[0].is_negated):
                meeting = documents_meeting(part.segment, lists, channels, condition, patterns[part.segment], mask)
                mask = mask & ~meeting if condition.is_negated else meeting
            masks.append(mask)
        return masks

    def best(self, k: int) -> Ranked:
        (ranked,) = self.engine.rank(self.prepared, self.plan, 1, k, self.allowed)
        if not self._needs_no_word or (len(ranked[0]) == k and ranked[0][-1] > 0):
            return ranked
        masks = [mask & ~scored for mask, scored in zip(self.allowed, self._scored(), strict=True)]
        unscored = np.flatnonzero(np.concatenate([np.zeros(0, bool), *masks]))
        return self.engine.merge([ranked, self.engine.best_of(np.zeros(len(unscored), np.float32), unscored, k)], k)

    @cached_property
    def total(self) -> int:
        masks = self.allowed if self._needs_no_word else map(np.logical_and, self.allowed, self._scored())
        return sum(int(np.count_nonzero(mask)) for mask in masks)

    def _scored(self) -> list[Array]:
        """For each part, the documents that have some clause."""
        masks = []
        for lists in self.engine.lists:
            _locate(lists, self.plan, 0, len(self.plan.clauses), np.empty(len(self.plan.clauses), np.int64))
            starts = self.plan.clauses[:, START]
            masks.append(documents_in_lists(lists, starts[starts != ABSENT]))
        return masks

    def marks(self, segment: Segment, tokens: Array) -> Array:
        """Return, for each of a field's tokens, a bit for each query word that it matches."""
        if segment not in self._highlighters:
            wildcards = [own[segment] for own in self._wildcards]
            self._highlighters[segment] = Highlighter(segment, self.words, wildcards, self.prepared.ranking.channels)
        return self._highlighters[segment].marks(tokens)

    @cached_property
    def evidence(self) -> dict[int, dict[str, float]]:
        """What reranking added to each document's score, by its kind."""
        return {}

    @cached_property
    def _highlighters(self) -> dict[Segment, Highlighter]:
        return {}


def _expansions(engine: Engine, patterns: dict[Segment, Pattern], channel: int) -> list[Clause]:
    """Return the most frequent keys, in a word channel, of the pieces that a prefix or a root matches."""
    best: set[tuple[int, str]] = set()
    for segment, pattern in patterns.items():
        keys = distinct(segment.text.keys[channel][pattern.key_of_piece == pattern.keys[0]])
        plan = Plan.of_keys(segment.keys, channel, keys[keys != ABSENT])
        engine.count(plan)
        df = plan.clauses[:, DF]
        top = np.flatnonzero(df >= np.sort(df)[-MAX_EXPANSIONS:].min(initial=1 << 62).clip(1))
        best.update(zip((-df[top]).tolist(), segment.keys.texts(plan.clauses[top, FIRST]), strict=True))
    return [Clause(channel, key) for _, key in sorted(best)[:MAX_EXPANSIONS]]


_locate = kernel(locate)
