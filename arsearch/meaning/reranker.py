"""A reranker reads a query beside each of some texts, and says how well the text answers it."""

import os
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.meaning.loading import FUNCTION, TEXTS_AT_ONCE, load, model_name, running
from arsearch.meaning.text import for_model

DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
LEAST_SHARE = 1e-5
type RerankFunction = Callable[[str, list[str]], ArrayLike]
type RerankChoice = bool | str | os.PathLike[str] | RerankFunction | None


class Reranker:
    def __init__(self, choice: RerankChoice) -> None:
        choice = DEFAULT_RERANKER if choice is True else choice
        if hasattr(choice, "predict"):
            raise InputError("rerank takes a model's name or folder; wrap one that is loaded in a function")
        if not (isinstance(choice, str | os.PathLike) or callable(choice)):
            raise InputError(f"rerank must be True, a model's name or folder, or a function, not {choice!r:.100}")
        self.name = model_name(choice)
        self._function = choice if callable(choice) else cross_encoder(self.name)

    def logits(self, query: str, texts: list[str]) -> Array:
        """A function may give probabilities instead, as most libraries and services do."""
        with running:
            given = self._function(for_model(query), list(map(for_model, texts)))
        try:
            scores = np.asarray(given, np.float64).reshape(len(texts))
            if np.isfinite(scores).all():
                are_shares = self.name.startswith(FUNCTION) and scores.min() >= 0 and scores.max() <= 1
                return np.log((scores + LEAST_SHARE) / (1 - scores + LEAST_SHARE)) if are_shares else scores
        except TypeError, ValueError:
            pass
        raise InputError(f"a reranker must return a number for each of its {len(texts)} texts, not {given!r:.100}")


def cross_encoder(name: str) -> RerankFunction:
    model = load("CrossEncoder", name, may_download=True)

    def logits(query: str, texts: list[str]) -> ArrayLike:
        pairs = [(query, text) for text in texts]
        return model.predict(pairs, batch_size=TEXTS_AT_ONCE, show_progress_bar=False, activation_fn=lambda x: x)

    return logits
