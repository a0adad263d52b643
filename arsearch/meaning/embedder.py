"""An embedder turns texts into vectors. An index records its name."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.meaning.loading import FUNCTION, TEXTS_AT_ONCE, load, model_name, running
from arsearch.meaning.text import for_model
from arsearch.meaning.vectors import MAX_DIMENSIONS, quantised

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
DEFAULT, NONE = "default", "none"
type EmbedFunction = Callable[[list[str]], ArrayLike]
type EmbedChoice = bool | str | os.PathLike[str] | EmbedFunction | None


@dataclass(frozen=True)
class Embedder:
    """With only a name, it is the model that an index records, which is never downloaded."""

    name: str  # Empty for none.
    function: EmbedFunction | None = None
    may_download: bool = False

    @classmethod
    def chosen(cls, choice: EmbedChoice) -> Embedder | None:
        """Return the embedder that a user asks for, or None if none is named."""
        if choice is None:
            return None
        if isinstance(choice, bool):
            choice = DEFAULT if choice else NONE
        if isinstance(choice, str | os.PathLike):
            named = {DEFAULT: DEFAULT_EMBEDDER, NONE: "", "": ""}.get(os.fspath(choice).lower())
            return cls(model_name(choice) if named is None else named, may_download=True)
        if not callable(choice):
            raise InputError(f"embed must be True, a model's name or folder, or a function, not {choice!r:.100}")
        if hasattr(choice, "encode_query"):
            raise InputError("embed takes a model's name or folder; for one that is loaded, pass model.encode")
        return cls(model_name(choice), choice)

    def require(self) -> None:
        """Load the model now, or say why it cannot be."""
        if self.name and not self.function:
            self._model()

    def documents(self, texts: list[str]) -> Array:
        return self._codes(texts, "encode_document")

    def query(self, text: str) -> Array:
        return self._codes([text], "encode_query")[0]

    def _model(self) -> Any:
        if self.name.startswith(FUNCTION):
            function = self.name.removeprefix(FUNCTION)
            raise InputError(f"the index's vectors are those of the Python function {function}: pass it as embed=")
        return load("SentenceTransformer", self.name, self.may_download)

    def _codes(self, texts: list[str], method: str) -> Array:
        texts = list(map(for_model, texts))
        with running:
            if self.function:
                given = self.function(texts)
            else:
                given = getattr(self._model(), method)(texts, batch_size=TEXTS_AT_ONCE, show_progress_bar=False)
        try:
            rows = np.asarray(given, np.float64)
            count, dimensions = rows.shape
            if count == len(texts) and 0 < dimensions <= MAX_DIMENSIONS and np.isfinite(rows).all():
                return quantised(rows)
        except TypeError, ValueError:
            pass
        raise InputError(
            f"{self.name} must take a list of texts and return a row of up to {MAX_DIMENSIONS:,} numbers for each,"
            f" all of one length; for {len(texts)} it gave {given!r:.100}"
        )


def embedder_for(recorded: str, given: Embedder | None) -> Embedder:
    """Return the embedder of an index's vectors. Those of two models cannot be compared."""
    if given and given.name != recorded:
        held = f"the vectors of {recorded}" if recorded else "no vectors"
        raise InputError(f"this index has {held}: to change to {given.name or NONE}, use arsearch rebuild --embed")
    return given or Embedder(recorded)


def require_one_size(name: str, sizes: set[int]) -> None:
    if len(sizes) > 1:
        raise InputError(
            f"{name} has given vectors of {min(sizes)} and of {max(sizes)} numbers: if it changed, rebuild the index"
        )
