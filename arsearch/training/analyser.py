"""Train the segmenter's and the tagger's linear SVMs on a treebank."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arsearch.analysis import segmenter, tagger, word_features
from arsearch.analysis.alphabet import fold
from arsearch.analysis.grammar import ENCLITICS, OTHER, PROCLITICS, Inflection
from arsearch.analysis.lexicon import load_lexicon, tables
from arsearch.analysis.model import Model
from arsearch.analysis.morphology import describe
from arsearch.analysis.pieces import SHAPE
from arsearch.analysis.spelling import Scratch
from arsearch.analysis.text import encode_fields, finish_text
from arsearch.analysis.tokens import tokens_by_position
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.arrayfile import write_arrays
from arsearch.compute.kernels import Array, interpret, pinned
from arsearch.errors import import_extra
from arsearch.training.treebank import ARABIC_WORD, Word, read_treebank

SEGMENTER_C, TAGGER_C = 0.001, 0.02
# The prior is given large, so that regularisation shrinks the corrections to it, not the prior.
PRIOR_SCALE = 20
TAGGER_SCALE = 1000


def train_analyser(treebank: Path, output: Path) -> None:
    """Fit both models on a CoNLL-U file and write their weights."""
    model = fit(read_treebank(treebank))
    with output.open("wb") as file:
        write_arrays(file, {"model": model})


def fit(sentences: Sequence[Sequence[Word]]) -> Model:
    """Fit the segmenter, and then the tagger on the segmenter's readings."""
    word, context = (np.zeros((rows, OTHER), np.int16) for rows in (word_features.WORD_WEIGHTS, tagger.CONTEXT_WEIGHTS))
    with pinned(compiled=False):
        weights = _fit_segmenter([word for sentence in sentences for word in sentence])
        return _fit_tagger(sentences, Model(weights, word, context))


def _svm(features: Any, labels: Any, c: float) -> Array:
    svm = import_extra("sklearn.svm", "train").LinearSVC(C=c, fit_intercept=False, max_iter=20_000, random_state=0)
    coefficients: Array = svm.fit(features, labels).coef_
    return coefficients


def _fit_segmenter(words: Sequence[Word]) -> Array:
    """Rank each word's right reading above its wrong ones, counting each distinct word once."""
    differences = []
    for word in dict.fromkeys(word for word in words if ARABIC_WORD.fullmatch(word.text) and len(word.text) < 30):
        features, merits = _readings(word)
        right = np.flatnonzero(merits == merits.max())
        if merits.max() > 0:
            differences += list(features[right[features[right, -1].argmax()]] - features[merits < merits.max()])
    signs = np.resize([1, -1], len(differences))
    (weights,) = _svm(np.array(differences) * signs[:, None], signs, SEGMENTER_C)
    # Dividing by the prior's own weight lets the kernel simply add the others to it.
    return np.round(weights[:-1] / weights[-1] * PRIOR_SCALE).astype(np.int16)


def _readings(word: Word) -> tuple[Array, Array]:
    """Return each reading's features, with the prior last, and how well it agrees with the treebank."""
    lexicon, scratch, length = load_lexicon(), Scratch.new(), len(word.text)
    scratch.letters[:length] = [ord(letter) for letter in word.text]
    untrained = np.zeros(segmenter.SEGMENTER_WEIGHTS, np.int16)
    count, _ = interpret(
        segmenter.segment, lexicon, untrained, scratch.letters, length, scratch.readings, scratch.spare
    )
    features, merits = np.zeros((count, segmenter.SEGMENTER_WEIGHTS + 1)), np.zeros(count)
    for reading, (entry, proclitic, enclitic, prior) in enumerate(scratch.readings[:count].tolist()):
        for feature in range(segmenter.feature_count(lexicon, entry)):
            features[reading, segmenter.reading_feature(lexicon, scratch.readings, reading, length, feature)] = 1
        features[reading, -1] = prior / PRIOR_SCALE
        parts = PROCLITICS[proclitic].parts
        if "".join(parts).removesuffix("ال") != word.proclitics or ENCLITICS[enclitic] != word.enclitic:
            continue
        if entry == segmenter.UNKNOWN:
            merits[reading] = ("ال" in parts) == word.has_article
        elif lexicon.entries[entry, tables.INFLECTION] == Inflection.FUNCTION and word.word_class in (OTHER, None):
            merits[reading] = 6
        else:
            lemma = lexicon.texts.text(lexicon.lemmas[lexicon.entries[entry, tables.LEMMA], tables.TEXT])
            same_class = lexicon.entries[entry, tables.WORD_CLASS] == word.word_class
            merits[reading] = 2 + 2 * (fold(lemma) == word.lemma) + same_class
    return features, merits


def _fit_tagger(sentences: Sequence[Sequence[Word]], model: Model) -> Model:
    from scipy.sparse import csr_matrix

    vocabulary = Vocabulary(model)
    fields = [" ".join(word.text for word in sentence) for sentence in sentences]
    text = finish_text(vocabulary, vocabulary.scan(encode_fields(f for body in fields for f in ("", body))), "rules")
    by_offset = [
        dict(zip(np.cumsum([0, *(len(word.text) + 1 for word in sentence)]).tolist(), sentence, strict=False))
        for sentence in sentences
    ]
    examples = []
    for position, token in tokens_by_position(vocabulary, text).items():
        word = by_offset[(np.searchsorted(text.bounds, position, "right") - 1) // 2].get(token.start)
        is_open = text.table[text.tokens[position], SHAPE] >= word_features.CONTENT_SHAPES
        if word and is_open and word.word_class not in (None, OTHER):
            text.tags[position] = word.word_class
            examples.append(position)
    own = {piece: _word_features(vocabulary, piece) for piece in set(text.tokens[examples].tolist())}
    columns = np.zeros((len(examples), word_features.WORD_FEATURES + tagger.CONTEXT_FEATURES), np.int32)
    for row, position in zip(columns, examples, strict=True):
        interpret(tagger.context_features, text.table, text.tokens, text.tags, position, row)
        row[: tagger.CONTEXT_FEATURES] += word_features.WORD_WEIGHTS
        row[tagger.CONTEXT_FEATURES :] = own[text.tokens[position]]
    starts = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    shape = (len(examples), word_features.WORD_WEIGHTS + tagger.CONTEXT_WEIGHTS)
    features = csr_matrix((np.ones(columns.size), columns.ravel(), starts), shape)
    weights = np.round(_svm(features, text.tags[examples], TAGGER_C).T * TAGGER_SCALE).astype(np.int16)
    return Model(model.segmenter, *map(np.ascontiguousarray, np.split(weights, [word_features.WORD_WEIGHTS])))


def _word_features(vocabulary: Vocabulary, piece: int) -> Array:
    scratch = Scratch.new()
    length, readings = interpret(
        describe, vocabulary.lexicon, vocabulary.model.segmenter, vocabulary.pieces, piece, vocabulary.keys, scratch
    )
    interpret(word_features.word_features, vocabulary.lexicon, length, readings, scratch)
    return scratch.spare[: word_features.WORD_FEATURES]
