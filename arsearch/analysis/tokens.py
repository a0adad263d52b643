"""Analysis for people: the arrays of an analysed text as `Token` objects."""

from dataclasses import dataclass, replace

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.grammar import ADJ, CLASS_NAMES, ENCLITICS, NOUN, PROCLITICS, PROPN
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.wordlists import function_words
from arsearch.analysis.phrases import NONE, phrase_ends
from arsearch.analysis.pieces import CLITICS, ENTRY, FLAGS, KIND, TERM
from arsearch.analysis.scanner import GLUE
from arsearch.analysis.text import DEFAULT_TAGGER, Text, analyse
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.errors import InputError


@dataclass(frozen=True, slots=True)
class Token:
    """One written word. `start` and `end` are character offsets in the original text."""

    text: str
    start: int
    end: int
    sentence: int  # Counted from 0. A line break ends one too.
    proclitics: tuple[str, ...]
    enclitic: str
    lemma: str
    root: str  # Empty for names, function words and words outside the lexicon.
    pos: str  # A Universal Dependencies tag.
    tag: str  # A reduced Penn tag.
    is_stop: bool


def analyze(text: str, tagger: str = DEFAULT_TAGGER) -> list[Token]:
    """Return the words of a text, stop words included."""
    vocabulary, analysed = _analyse(text, tagger)
    return _as_written(analysed, tokens_by_position(vocabulary, analysed))


def noun_phrases(text: str, tagger: str = DEFAULT_TAGGER) -> list[tuple[Token, Token]]:
    """Return the noun phrases of a text, in order, as the index forms them."""
    return analyze_with_phrases(text, tagger)[1]


def analyze_with_phrases(text: str, tagger: str) -> tuple[list[Token], list[tuple[Token, Token]]]:
    vocabulary, analysed = _analyse(text, tagger)
    tokens = tokens_by_position(vocabulary, analysed)
    ends = phrase_ends(analysed).tolist()
    return _as_written(analysed, tokens), [(tokens[at], tokens[ends[at]]) for at in tokens if ends[at] != NONE]


def _as_written(text: Text, by_position: dict[int, Token]) -> list[Token]:
    """The index holds a compound name as two words; as written, it is one."""
    tokens: list[Token] = []
    after_glue = set((np.flatnonzero(text.tokens == GLUE) + 1).tolist())
    for position, token in by_position.items():
        if position in after_glue and _is_arabic(tokens[-1]) and _is_arabic(token) and not tokens[-1].is_stop:
            first = tokens.pop()
            written, lemma = first.text + token.text, f"{first.lemma} {token.lemma}"
            token = replace(first, text=written, end=token.end, lemma=lemma, root="", pos="PROPN", tag="NNP")
        tokens.append(token)
    return tokens


def tokens_by_position(vocabulary: Vocabulary, text: Text) -> dict[int, Token]:
    """Return the words of an analysed text. Offsets count from the start of each word's own field."""
    written = [vocabulary.pieces.raw(piece).decode(errors="ignore") for piece in range(len(text.table))]
    rows, keys = text.table.tolist(), vocabulary.keys.texts()
    senses: dict[tuple[int, int], tuple[tuple[str, ...], str, str, str, str, str, bool]] = {}
    tokens, offset, sentence, after_word, is_open = {}, 0, 0, False, False
    for position, (piece, word_class) in enumerate(zip(text.tokens.tolist(), text.tags.tolist(), strict=True)):
        is_word = rows[piece][KIND] >= pieces.STOP_WORD
        start = offset + (is_word and after_word)
        offset = 0 if rows[piece][KIND] == pieces.FIELD_END else start + len(written[piece])
        ends_sentence = rows[piece][KIND] <= pieces.SENTENCE_END
        sentence += ends_sentence and is_open
        after_word, is_open = is_word, is_word or (is_open and not ends_sentence)
        if is_word:
            if (piece, word_class) not in senses:
                senses[piece, word_class] = _sense(vocabulary, rows[piece], keys, word_class)
            tokens[position] = Token(written[piece], start, offset, sentence, *senses[piece, word_class])
    return tokens


def penn_tag(flags: int, word_class: int) -> str:
    """Return the reduced Penn tag of a word that is not a function word."""
    if word_class == NOUN:
        return "NNS" if flags & pieces.IS_PLURAL else "NN"
    if flags & pieces.IS_NUMBER:
        return "CD"
    return {PROPN: "NNP", ADJ: "JJ"}.get(word_class, "VBP" if flags & pieces.IS_IMPERFECT else "VBD")


def _analyse(text: str, tagger: str) -> tuple[Vocabulary, Text]:
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, not {type(text).__name__}")
    return analyse([("", text)], tagger)


def _is_arabic(token: Token) -> bool:
    return "ء" <= token.lemma[:1] <= "ي"


def _sense(
    vocabulary: Vocabulary, row: list[int], keys: list[str], word_class: int
) -> tuple[tuple[str, ...], str, str, str, str, str, bool]:
    lexicon, root = vocabulary.lexicon, ""
    pos = "NUM" if row[FLAGS] & pieces.IS_NUMBER else CLASS_NAMES[word_class]
    tag = penn_tag(row[FLAGS], word_class)
    if row[ENTRY] >= 0:
        lemma = lexicon.entries[row[ENTRY], tables.LEMMA]
        if row[FLAGS] & pieces.IS_FUNCTION_WORD:
            _, pos, tag, _ = function_words()[lemma]
        elif lexicon.lemmas[lemma, tables.PROPERTIES] & tables.HAS_ROOT and word_class != PROPN:
            root = lexicon.texts.text(lexicon.lemmas[lemma, tables.ROOT_TEXT])
    proclitic, enclitic = divmod(row[CLITICS], 1 << pieces.ENCLITIC_BITS)
    is_stop = row[KIND] == pieces.STOP_WORD
    return PROCLITICS[proclitic].parts, ENCLITICS[enclitic], keys[row[TERM]], root, pos, tag, is_stop
