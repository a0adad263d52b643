"""Fit the default keyphrase method's coefficients on documents with gold keys."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson

from arsearch.analysis import pieces
from arsearch.analysis.text import Text, analyse
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.errors import InputError, import_extra
from arsearch.keyphrases.gold import GoldDocument, comparable
from arsearch.keyphrases.learned.features import FEATURE_NAMES, FEATURES, candidate_features, document_scale
from arsearch.keyphrases.learned.ranking import choose_keyphrases, is_eligible, usual_occurrence
from arsearch.keyphrases.learned.runs import WORDS, Candidates, count_candidates
from arsearch.keyphrases.surface import as_opening, without_marks

REGULARISATION_C = 1.0
FOLDS = 5
type Examples = tuple[Array, Array]


def train_keyphrases(collections: Sequence[Sequence[GoldDocument]], output: Path) -> list[float]:
    """Fit on all the documents and write the coefficients; return each collection's cross-validated F1@10."""
    documents = [document for collection in collections for document in collection]
    labelled = examples(documents)
    named = dict(zip((*FEATURE_NAMES, "intercept"), fit(labelled).round(3).tolist(), strict=True))
    output.write_bytes(orjson.dumps(named, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    scores = np.zeros(len(documents))
    for fold in range(min(FOLDS, len(documents))):
        coefficients = fit([own for number, own in enumerate(labelled) if number % FOLDS != fold] or labelled)
        scores[fold::FOLDS] = _f1_at_10(documents[fold::FOLDS], coefficients)
    return [float(own.mean()) for own in np.split(scores, np.cumsum([len(own) for own in collections])[:-1])]


def _phrase(vocabulary: Vocabulary, tokens: Array, words: int) -> str:
    """Spell the phrase of that many words with which the tokens start."""
    table = vocabulary.table
    chosen = [piece for piece in tokens[: 2 * words].tolist() if table[piece, pieces.KIND] >= pieces.STOP_WORD][:words]
    return as_opening(without_marks(" ".join(map(vocabulary.pieces.text, chosen))), table[chosen[0], pieces.CLITICS])


def _f1_at_10(documents: Sequence[GoldDocument], coefficients: Array) -> list[float]:
    vocabulary, text = analyse((document.title, document.text) for document in documents)
    found = [set[str]() for _ in documents]
    chosen = choose_keyphrases(text, np.full(len(documents), 10), coefficients)
    for document, position, words in zip(chosen.documents, chosen.positions, chosen.words, strict=True):
        found[document].add(comparable(_phrase(vocabulary, text.tokens[position:], words)))
    keys = [set(map(comparable, document.keys)) for document in documents]
    return [2 * len(own & phrases) / (10 + len(own)) for own, phrases in zip(keys, found, strict=True)]


def examples(documents: Sequence[GoldDocument]) -> list[Examples]:
    """Return each document's candidates as features, and whether each is one of its keys."""
    vocabulary, text = analyse((document.title, document.text) for document in documents)
    found = Candidates.for_tokens(text.main_lengths.max())
    features, positions = np.empty((len(found.rows), FEATURES)), np.empty((len(found.rows), 2), np.int32)
    expect(len(text.tokens) * 60e-6)
    labelled = []
    for number, document in enumerate(documents):
        count = _list_candidates(text, number, found, np.empty(FEATURES), features, positions)
        keys = set(map(comparable, document.keys))
        phrases = (_phrase(vocabulary, text.tokens[start:], words) for start, words in positions[:count].tolist())
        labelled.append((features[:count].copy(), np.array([comparable(p) in keys for p in phrases], bool)))
    return labelled


def fit(documents: Sequence[Examples]) -> Array:
    """Return the weights and then the intercept. A long document's many non-keys count for less."""
    features, labels = map(np.concatenate, zip(*documents, strict=True))
    if labels.all() or not labels.any():
        raise InputError("no gold key is a noun phrase of its document, so there is nothing to learn from")
    weights = np.concatenate([np.where(keys, 1.0, min(1.0, 600 / max(len(keys), 1))) for _, keys in documents])
    model = import_extra("sklearn.linear_model", "train").LogisticRegression(
        C=REGULARISATION_C, solver="newton-cholesky"
    )
    model.fit(features, labels, weights)
    return np.append(model.coef_[0], model.intercept_)


@kernel
def _list_candidates(
    text: Text, document: int, found: Candidates, one: Array, features: Array, positions: Array
) -> int:
    count, candidates = 0, count_candidates(text, document, found)
    length, highest = document_scale(text, document, found.rows, candidates)
    for row in range(candidates):
        if is_eligible(found.rows, row):
            candidate_features(found.rows, row, length, highest, one)
            for feature in range(FEATURES):
                features[count, feature] = one[feature]
            positions[count, 0], positions[count, 1] = (usual_occurrence(text, found, row), found.rows[row, WORDS])
            count += 1
    return count
