"""A request: one query on one snapshot. It is resolved once, and that serves matching, scoring and highlights."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.sets import count_flagged
from arsearch.errors import InputError
from arsearch.indexing.channels import TERM, pair_channels
from arsearch.retrieval.fields import Field
from arsearch.retrieval.matching.computed import matching_pieces, with_computed_lists
from arsearch.retrieval.matching.lists import NO_DOCUMENTS, NO_FLAGS, Located, locate
from arsearch.retrieval.matching.matcher import Matched, Matcher
from arsearch.retrieval.matching.planning import planned
from arsearch.retrieval.query.notes import Note
from arsearch.retrieval.query.plan import IS_PREFIX, MAIN_CONJUNCTION, RANKS, Clause, Plan
from arsearch.retrieval.query.planner import COMPUTES_LISTS, LACKS_WORD, NO_LOOSE_WORD, ONE_WORD, READS_TEXT
from arsearch.retrieval.query.resolving import MAIN, SOME_CLAUSE, SOME_PLAIN_WORD, Resolved, missing_field
from arsearch.retrieval.query.tree import NOTHING, Node, Plain, Query, Words, as_query
from arsearch.retrieval.query.words import Word, words_of
from arsearch.retrieval.ranking.cursors import Among
from arsearch.retrieval.ranking.engine import Engine, Prepared, Ranked

# A phrase's best candidates are read first, if that is cheaper: to shortlist one costs as much as to read these tokens.
SHORTLIST_COST, SHORTLIST_GROWTH = 500, 12


class Request:
    """Nothing is worked out until it is needed, since most callers want only the best documents."""

    def __init__(
        self,
        engine: Engine,
        prepared: Prepared,
        query: str | Query,
        where: Mapping[str, Any] | None = None,
        needs_all: bool = False,
        notes: Sequence[Note] = (),
    ) -> None:
        self.engine, self.prepared, self.given, self.where = engine, prepared, query, where
        self.needs_all, self._notes = needs_all, notes
        self.lacks_word = False  # Known once it has been planned.

    @cached_property
    def matcher(self) -> Matcher:
        return self.new_matcher(lasts=True)

    @property
    def located(self) -> Located:
        return self.matcher.located

    @property
    def is_ranked_by_lists(self) -> bool:
        """Whether its matches are just the documents in some stored lists, so that its clauses say all."""
        return self.matcher.resolved.conditions == [SOME_PLAIN_WORD] and self.matcher.lists is self.engine.lists

    @property
    def notes(self) -> list[Note]:
        return list(dict.fromkeys([*self.matcher.resolved.notes, *self._notes]))

    def field(self, name: str) -> Field | None:
        """Return a field to sort, group or count by. If no document has it, the notes say so."""
        if not isinstance(name, str):
            raise InputError(f"a field is named by a string, not {name!r}")
        field = self.engine.fields.named(name)
        if field is None:
            self._notes = [*self._notes, missing_field(self.engine.fields, name)]
        return field

    @cached_property
    def text(self) -> str:
        """The words that rank."""
        resolved = self.matcher.resolved
        return " ".join(text for text, leaf in zip(resolved.texts, resolved.leaves, strict=True) if leaf.role & RANKS)

    @cached_property
    def words(self) -> list[Word]:
        """Those words, without the stop words."""
        return [word for word in words_of(self.text) if not word.is_stop]

    @cached_property
    def matched(self) -> list[Matched]:
        """Each part's matches."""
        matcher = vars(self).get("matcher") or self.new_matcher(lasts=False)
        return list(map(matcher.matched, range(len(self.engine.parts))))

    @cached_property
    def matches(self) -> list[Array]:
        """The same, all as lists."""
        return [own.documents() for own in self.matched]

    @cached_property
    def total(self) -> int:
        return sum(len(listed) + count_flagged(flags) for listed, flags in self.matched)

    @cached_property
    def evidence(self) -> dict[int, dict[str, float]]:
        """What rescoring added to each document's score, by its kind."""
        return {}

    def new_matcher(self, lasts: bool) -> Matcher:
        """Resolve, plan and count the query. Unless it must last, the matcher serves until this thread's next."""
        nodes, (ranking, context, policy, *_), lists = as_query(self.given).nodes, self.prepared, self.engine.lists
        resolved = Resolved(context, nodes if nodes or self.where else (NOTHING,), self.where, self.needs_all)
        plan, places, found = planned(lists, policy, resolved.texts, resolved.packed_leaves())
        if found & NO_LOOSE_WORD and resolved.has_plain_words:
            resolved = Resolved(context, self._without_plain_words(nodes, resolved), self.where, self.needs_all)
            plan, places, found = planned(lists, policy, resolved.texts, resolved.packed_leaves())
        self.lacks_word = found & LACKS_WORD != 0
        if not ranking.has_level:
            resolved.conditions += [SOME_CLAUSE] * resolved.has_other_words
        widens = found & ONE_WORD and ranking.widens_single_word
        if widens or (found & COMPUTES_LISTS and not ranking.has_level):
            plan = plan.extended(self._phrases_around(resolved, plan.copy(), bool(widens)))
            places, self.lacks_word = locate(lists, plan, lasts=True)
        elif lasts or found & COMPUTES_LISTS:
            plan, places = plan.copy(), places.copy(len(lists), plan.rows)
        every = with_computed_lists(lists, resolved, plan, places) if found & COMPUTES_LISTS else lists
        matcher = Matcher(resolved, plan, places, every, found & READS_TEXT != 0)
        if widens or found & COMPUTES_LISTS:
            self.matcher = matcher  # It lasts anyway, and would take long to make again.
        return matcher

    def _without_plain_words(self, nodes: Sequence[Node], resolved: Resolved) -> list[Node]:
        """Stop words are dropped beside other words. Alone, as in the title من أنا, they are sought as a phrase."""
        others = [node for node in nodes if not isinstance(node, Plain)]
        if resolved.has_other_words:
            return others
        text = " ".join(node.text for node in nodes if isinstance(node, Plain))
        return [*others, Words(text) if self.prepared.ranking.is_default and words_of(text) else NOTHING]

    def _phrases_around(self, resolved: Resolved, plan: Plan, has_one_word: bool) -> list[Clause]:
        """Return the units of the pair channels that have the query's one word, or a word with one of its prefixes."""
        lemmas = set()
        for text, leaf, (first_word, end_word) in zip(
            resolved.texts, resolved.leaves, plan.leaves[["first_word", "end_word"]].tolist(), strict=False
        ):
            if leaf.role & RANKS and leaf.role & IS_PREFIX and end_word > first_word:
                for segment in self.engine.segments:
                    pieces = matching_pieces(segment, plan, np.zeros(0, np.int64), plan.words[end_word - 1])
                    lemmas.update(segment.keys.texts(segment.piece_keys(TERM)[pieces]))
            elif leaf.role & RANKS and has_one_word:
                lemmas.update(word.term for word in words_of(text) if not word.is_stop)
        channels = pair_channels(self.prepared.ranking.channels)
        return [clause for channel in channels for clause in self.engine.inverted_file(channel).containing(lemmas)]

    def best(self, k: int, matcher: Matcher | None = None) -> Ranked:
        """Return the k matches with the highest scores."""
        matcher, engine, among = matcher or self.matcher, self.engine, []
        conditions, located = matcher.resolved.conditions, matcher.located
        # Scoring itself finds the documents with a plain word.
        is_scored = SOME_PLAIN_WORD in conditions and not matcher.resolved.has_other_words
        implied, leaves = SOME_PLAIN_WORD if is_scored else MAIN, matcher.leaves_to_read(MAIN_CONJUNCTION)
        others = [condition for condition in conditions if condition is not implied]
        for part in range(len(engine.parts)):
            if is_scored:
                among.append(Among(False, NO_DOCUMENTS, matcher.allowed(part, others)))
            elif len(others) == len(conditions):
                among.append(Among(True, matcher.matched(part).documents(), NO_FLAGS))
            else:
                documents = matcher.candidates(part, others)
                documents = self._contenders(matcher, part, documents, leaves, k) if leaves else documents
                among.append(Among(True, documents, NO_FLAGS))
        return engine.rank(self.prepared.scoring, located, k, among)[0]

    def _contenders(self, matcher: Matcher, part: int, documents: Array, leaves: list[int], k: int) -> Array:
        """Return some documents that have the leaves, with the best k. Text is read only as far as that takes."""
        tokens, found, done, depth = self.engine.segments[part].mean_tokens, documents[:0], 0, k * SHORTLIST_GROWTH
        while len(documents):
            documents, leaves = matcher.look_up(part, leaves, documents, depth * SHORTLIST_GROWTH)
            if not leaves or depth * (tokens + SHORTLIST_COST) >= len(documents) * tokens:
                return matcher.read(part, leaves, documents)
            best = self.engine.best_in_part(self.prepared.scoring, matcher.located, part, documents, depth)
            found = np.append(found, matcher.read(part, leaves, best[done:], k - len(found)))
            if len(found) == k:
                return found
            done, depth = depth, depth * SHORTLIST_GROWTH
        return documents
