"""The trained weights of the segmenter and the tagger."""

import functools
from typing import NamedTuple

from arsearch.analysis.lexicon.wordlists import DATA
from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.kernels import Array

WEIGHTS = DATA / "weights.bin"


class Model(NamedTuple):
    """All int16. The tagger's two tables have a column for each open class."""

    segmenter: Array
    word: Array
    context: Array


@functools.cache
def load_model() -> Model:
    return ArrayFile(WEIGHTS).load("model", Model)
