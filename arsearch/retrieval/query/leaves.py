"""Kernel helpers that add a leaf to the plan that is being drafted: its words, their choices, and its needs."""

import numpy as np

from arsearch.analysis import alternatives, pieces
from arsearch.analysis.alternatives import FULL, list_alternatives, may_be_stop_word, name_doubt
from arsearch.analysis.scanner import BOUNDARY
from arsearch.compute.kernels import Array, Row, helper
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import (
    COLUMN,
    CONTENT_WORDS,
    FIELD,
    FORM,
    IS_LEVEL,
    KEY_ROW,
    KEYED,
    NO_CHANNEL,
    NO_SECOND,
    ROOT,
    SECOND,
    STOP,
    STOP_PAIR,
    STOP_WORDS,
    TERM,
)
from arsearch.retrieval.query.clauses import (
    CHANNEL_COUNT,
    Draft,
    any_clause_for,
    clause_for,
    count_in,
    next_row,
    open_word,
    rank_word,
    word_boost,
)
from arsearch.retrieval.query.plan import (
    CHOICES,
    IS_ALTERNATIVE,
    IS_COMPUTED,
    IS_LOOSE,
    IS_PREFIX,
    KEEPS_PAUSE,
    NEEDS,
    NO_CONJUNCTION,
    PREFIX_ROW,
    QUERIES,
    RANKS,
    SEARCHED_FIELDS,
    WORDS,
    Plan,
)
from arsearch.retrieval.query.tree import IN_ORDER

ANY_PIECE = -1
ROW = pieces.FLAGS + 1  # The columns that describe a piece.
CHANNEL_OF_COLUMN = np.full(ROW, NO_CHANNEL)
CHANNEL_OF_COLUMN[COLUMN[list(KEYED)]] = KEYED


@helper
def add_leaf(draft: Draft, plan: Plan, policy: Array, leaf: Row, tokens: Array, table: Array, key: int) -> None:
    """Add the leaf whose tokens come next. `table` has a ROW for each piece. A `key` stands in for its words."""
    progress, role = draft.progress[0], leaf.role
    end = last_word = progress.token
    words = content_words = 0
    while tokens[end] != BOUNDARY:
        kind = table[tokens[end] * ROW + pieces.KIND]
        last_word = end if kind >= pieces.STOP_WORD else last_word
        words += kind >= pieces.STOP_WORD
        content_words += kind == pieces.CONTENT_WORD
        end += 1
    leaf.first_word, leaf.clause, first_need, follows_pause = plan.sizes[WORDS], ABSENT, plan.sizes[NEEDS], False
    for token in range(progress.token, end if key == ABSENT else 0):
        row, is_prefix = table[tokens[token] * ROW :], role & IS_PREFIX != 0 and token == last_word
        kind = row[pieces.KIND]
        is_content = kind == pieces.CONTENT_WORD and not is_prefix
        if role & IS_LOOSE:
            # A stop word that may be a noun, as فلم may, is sought as that.
            is_word = is_content or (row[pieces.SECOND] != ABSENT and policy[TERM].has_alternatives != 0)
        else:
            is_word = row[pieces.FORM] != ABSENT  # So is a gap that holds a sign such as ﷺ.
        if is_word:
            # A stop word ranks only where there is no other.
            ranks = role & RANKS != 0 and not is_prefix and (is_content or role & IS_LOOSE != 0 or not content_words)
            _add_word(draft, plan, policy, leaf, row, ranks, is_prefix, words > 1 and not role & IS_LOOSE)
            plan.words[plan.sizes[WORDS] - 1].follows_pause = follows_pause
        if kind < pieces.SPACE or is_prefix or (is_content and not role & RANKS):
            progress.current = ABSENT
        follows_pause = kind < pieces.SPACE and role & KEEPS_PAUSE != 0
    if key != ABSENT:
        _add_key(draft, plan, leaf, key)
    progress.token, leaf.end_word = end + 1, plan.sizes[WORDS]
    for second in range(leaf.first_word + 1, leaf.end_word if leaf.slop == IN_ORDER else 0):
        _need_pair(draft, plan, leaf, plan.words[second - 1], plan.words[second])
    is_listed = (
        leaf.end_word == leaf.first_word + 1 and leaf.scope == SEARCHED_FIELDS and plan.sizes[NEEDS] > first_need
    )
    leaf.is_read = not (is_listed or leaf.role & (IS_LOOSE | IS_COMPUTED))
    if leaf.role & IS_COMPUTED:
        _add_computed_list(draft, plan, policy, leaf, role & IS_PREFIX != 0 or key != ABSENT)


@helper
def _add_word(
    draft: Draft, plan: Plan, policy: Array, leaf: Row, row: Array, ranks: bool, is_prefix: bool, in_phrase: bool
) -> None:
    word, level, is_loose = plan.words[_new_word(plan, leaf)], leaf.level, leaf.role & IS_LOOSE != 0
    is_content = row[pieces.KIND] == pieces.CONTENT_WORD or is_prefix
    word.boost = leaf.weight * word_boost(row[pieces.FREQUENCY], policy[TERM].commonness)
    if ranks:
        open_word(draft, plan, leaf, row[pieces.TERM] if is_content else ABSENT)
    if ranks and (is_content or not is_loose):
        rank_word(draft, plan, policy, leaf, row, word.boost)
    is_stop = not (is_content or is_loose)
    word.is_stop = is_stop or (in_phrase and not is_prefix and level == TERM and may_be_stop_word(row))
    # No list has a sign, nor a stop word by its form.
    has_list = row[pieces.KIND] == pieces.STOP_WORD and level == TERM and policy[STOP].is_indexed != 0
    word.is_listed = (
        (has_list if is_stop else not word.is_stop) and not leaf.role & IS_COMPUTED and leaf.lists != NO_CHANNEL
    )
    if is_prefix:
        _add_choice(plan, PREFIX_ROW, row[pieces.FORM], ABSENT, CONTENT_WORDS)
    elif level == TERM and (policy[TERM].has_alternatives or not is_loose):
        _add_alternatives(draft, plan, policy, leaf, row, ranks and not is_stop, in_phrase)
    else:
        _add_listed(draft, plan, leaf, level, row[COLUMN[level]], ANY_PIECE if is_stop else CONTENT_WORDS)
    if is_stop and level == TERM:
        # Its root is its lemma without the distinctions that people leave out, as between أن and إن.
        _add_listed(draft, plan, leaf, STOP, row[pieces.ROOT], STOP_WORDS)
        _add_listed(draft, plan, leaf, FORM, row[pieces.FORM], ~STOP_WORDS)
    word.end_matching = plan.sizes[CHOICES]
    if is_loose and level != FORM:
        _add_choice(plan, KEY_ROW[FORM], row[pieces.FORM], ABSENT, CONTENT_WORDS)
    word.end_shown = plan.sizes[CHOICES]
    if is_loose and level != ROOT and policy[ROOT].weight:
        _add_choice(plan, KEY_ROW[ROOT], row[pieces.ROOT], ABSENT, CONTENT_WORDS)
    word.end_choice = plan.sizes[CHOICES]
    if word.is_listed:
        _add_need(plan, leaf, word.first_choice)


@helper
def _add_alternatives(
    draft: Draft, plan: Plan, policy: Array, leaf: Row, row: Array, ranks: bool, in_phrase: bool
) -> None:
    """Let a word match, and rank as one in the term channel, by whatever else the analyser says that it may be."""
    word, listed = plan.words[plan.sizes[WORDS] - 1], draft.alternatives
    ranks = ranks and policy[TERM].has_alternatives != 0
    for i in range(list_alternatives(row, listed)):
        channel, key = int(CHANNEL_OF_COLUMN[listed[i, alternatives.COLUMN]]), listed[i, alternatives.KEY]
        weight = listed[i, alternatives.WEIGHT] / FULL
        if i and not (policy[channel].is_indexed and (weight or in_phrase)):
            continue
        ranking = ABSENT
        if ranks and weight:
            ranking = clause_for(draft, plan, TERM, channel, key, NO_SECOND, draft.leaders[TERM, 0])
            count_in(draft, plan.clauses[ranking], leaf, word.boost * weight)
            draft.leaders[TERM, 0] = plan.clauses[ranking].group
        takes_stop_word = channel == SECOND or (word.is_stop and row[pieces.KIND] == pieces.CONTENT_WORD)
        _add_listed(draft, plan, leaf, channel, key, CONTENT_WORDS | (STOP_WORDS if takes_stop_word else 0))
        choice = plan.choices[plan.sizes[CHOICES] - 1]
        choice.ranking, choice.is_spelling = ranking, listed[i, alternatives.IS_SPELLING]
        choice.name_weight = listed[i, alternatives.NAME_WEIGHT] / FULL
    if ranks and not leaf.role & IS_ALTERNATIVE:
        word.doubt, word.root = name_doubt(row), draft.leaders[ROOT, 0]


@helper
def _add_listed(draft: Draft, plan: Plan, leaf: Row, channel: int, key: int, kinds: int) -> None:
    """Add a choice to the last word, with a clause for the list of the documents that have it, if there is one."""
    clause = ABSENT
    if plan.words[plan.sizes[WORDS] - 1].is_listed:
        lists = FIELD if channel == TERM and leaf.lists == FIELD else channel
        clause = any_clause_for(draft, plan, lists, key)
    _add_choice(plan, KEY_ROW[channel], key, clause, kinds)


@helper
def _need_pair(draft: Draft, plan: Plan, leaf: Row, first: Row, second: Row) -> None:
    """Two stop words of a phrase are in the list of their pair, unless one of them is there as some other word."""
    if first.is_stop and first.is_listed and second.is_stop and second.is_listed:
        first_choice, before, last = plan.sizes[CHOICES], ABSENT, ABSENT
        for number in range(first.first_choice, second.end_matching):
            choice = plan.choices[number]
            if plan.clauses[choice.clause].channel == STOP:
                before, last = last, choice.key
            else:
                _add_choice(plan, choice.row, choice.key, choice.clause, choice.kinds)
        clause = clause_for(draft, plan, STOP_PAIR, STOP_PAIR, before, last, ABSENT)
        _add_choice(plan, PREFIX_ROW, ABSENT, clause, STOP_WORDS)
        _add_need(plan, leaf, first_choice)


@helper
def _new_word(plan: Plan, leaf: Row) -> int:
    number = next_row(plan, WORDS)
    word = plan.words[number]
    word.first_choice, word.query = plan.sizes[CHOICES], plan.sizes[QUERIES] if leaf.role & IS_LOOSE else ABSENT
    word.is_stop = word.follows_pause = word.doubt = 0
    return number


@helper
def _add_key(draft: Draft, plan: Plan, leaf: Row, key: int) -> None:
    """Add the one word of a leaf whose text is its key."""
    word = plan.words[_new_word(plan, leaf)]
    word.is_listed = not leaf.role & IS_COMPUTED
    _add_listed(draft, plan, leaf, leaf.level, key, CONTENT_WORDS)
    word.end_matching = word.end_shown = word.end_choice = plan.sizes[CHOICES]
    if word.is_listed:
        _add_need(plan, leaf, word.first_choice)
    if word.is_listed and leaf.role & RANKS:
        open_word(draft, plan, leaf, ABSENT)
        clause = clause_for(draft, plan, leaf.level, leaf.level, key, NO_SECOND, ABSENT)
        count_in(draft, plan.clauses[clause], leaf, leaf.weight)


@helper
def _add_computed_list(draft: Draft, plan: Plan, policy: Array, leaf: Row, has_no_clause: bool) -> None:
    """If the leaf has no other clause to rank by, it scores in the heaviest level, with the weight of them all."""
    unit, total = FORM, 0.0
    for channel in range(CHANNEL_COUNT):
        if IS_LEVEL[channel]:
            unit = channel if policy[channel].weight > policy[unit].weight else unit
            total += policy[channel].weight
    is_alternative = leaf.role & IS_ALTERNATIVE != 0
    leaf.clause = clause_for(
        draft, plan, unit, unit, ABSENT, NO_SECOND, draft.leaders[unit, 0] if is_alternative else ABSENT
    )
    if total and (is_alternative or (has_no_clause and leaf.role & RANKS)):
        open_word(draft, plan, leaf, ABSENT)
        count_in(draft, plan.clauses[leaf.clause], leaf, leaf.weight * total / policy[unit].weight)
    _add_choice(plan, PREFIX_ROW, ABSENT, leaf.clause, CONTENT_WORDS)
    _add_need(plan, leaf, plan.sizes[CHOICES] - 1)


@helper
def _add_choice(plan: Plan, row: int, key: int, clause: int, kinds: int) -> None:
    if key == ABSENT and row != PREFIX_ROW:
        return  # A sign has no root.
    choice = plan.choices[next_row(plan, CHOICES)]
    choice.row, choice.key, choice.clause, choice.kinds = row, key, clause, kinds
    choice.ranking = ABSENT


@helper
def _add_need(plan: Plan, leaf: Row, first_choice: int) -> None:
    """Require one of the lists of the choices from this one on. An alternative widens the need before it."""
    if leaf.conjunction != NO_CONJUNCTION:
        if not (leaf.role & IS_ALTERNATIVE and plan.sizes[NEEDS]):
            need = plan.needs[next_row(plan, NEEDS)]
            need.conjunction, need.first_choice = leaf.conjunction, first_choice
        plan.needs[plan.sizes[NEEDS] - 1].end_choice = plan.sizes[CHOICES]
