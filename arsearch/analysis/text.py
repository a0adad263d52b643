"""Analysed text: documents as arrays of piece numbers and tags, which every later step reads."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from arsearch.analysis.scanner import BOUNDARY, FIELD_END
from arsearch.analysis.tagger import CONTEXT_FEATURES, tag_tokens
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.kernels import Array, helper
from arsearch.compute.threads import parallel_map
from arsearch.errors import InputError

TAGGERS = ("svm", "rules")
DEFAULT_TAGGER = "svm"
TOKENS_PER_TASK = 1 << 20
# The places of a document's spans, from its first.
TITLE_SPAN, BODY_SPAN, OTHER_SPANS = range(3)


class Text(NamedTuple):
    """A document is a run of *spans*: its title, its body, and then any other texts.

    Span `s` is `tokens[bounds[s]:bounds[s + 1]]`, and ends with the piece BOUNDARY.
    """

    table: Array  # int32: a row for each piece, with the columns of `analysis.pieces`
    tokens: Array  # int32
    tags: Array  # int8: each token's class; empty if the text was not tagged
    bounds: Array  # int32
    first_spans: Array  # int32: each document's, then the number of spans

    @property
    def documents(self) -> int:
        return len(self.first_spans) - 1

    @property
    def starts(self) -> Array:
        """Each document's first position, then the number of tokens."""
        return self.bounds[self.first_spans]

    @property
    def main_lengths(self) -> Array:
        """The number of tokens in each document's title and body."""
        return self.bounds[self.first_spans[:-1] + OTHER_SPANS] - self.starts[:-1]

    def tasks(self) -> list[tuple[int, int]]:
        """Cut the documents into ranges that are each worth a thread's while."""
        cuts = np.searchsorted(self.starts, np.arange(0, len(self.tokens), TOKENS_PER_TASK))
        edges = sorted({*cuts.tolist(), self.documents})
        return list(itertools.pairwise(edges))


@helper
def title_and_body(text: Text, document: int) -> tuple[int, int, int]:
    """Return where the title starts, where the body starts, and where it stops."""
    first = text.first_spans[document]
    return text.bounds[first + TITLE_SPAN], text.bounds[first + BODY_SPAN], text.bounds[first + OTHER_SPANS]


def encode_fields(fields: Iterable[str]) -> bytearray:
    """Join titles and bodies as the scanner takes them. A lone surrogate becomes a question mark."""
    return bytearray(FIELD_END).join([field.encode("utf-8", "replace") for field in fields] + [b""])


def check_tagger(tagger: str | None) -> None:
    if tagger not in (*TAGGERS, None):
        raise InputError(f"unknown tagger {tagger!r}: choose from {', '.join(TAGGERS)}")


def finish_text(vocabulary: Vocabulary, tokens: Array, tagger: str | None, first_spans: Array | None = None) -> Text:
    """Describe the scanned pieces and, unless `tagger` is None, tag the tokens.

    Without `first_spans`, each document is just a title and a body.
    """
    check_tagger(tagger)
    vocabulary.describe(for_tagging=tagger is not None)
    bounds = np.concatenate([[0], np.flatnonzero(tokens == BOUNDARY) + 1], dtype=np.int32)
    tags = np.empty(len(tokens) if tagger else 0, np.int8)
    if first_spans is None:
        first_spans = np.arange(0, len(bounds), OTHER_SPANS, dtype=np.int32)
    text = Text(vocabulary.table[: vocabulary.pieces.length], tokens, tags, bounds, first_spans)

    def tag(documents: tuple[int, int]) -> None:
        part = slice(*bounds[text.first_spans[list(documents)]])
        features = np.empty(CONTEXT_FEATURES, np.int32)
        tag_tokens(vocabulary.model.context, text.table, tokens[part], tagger == "rules", tags[part], features)

    if tagger:
        parallel_map(tag, text.tasks())
    return text


def analyse(documents: Iterable[tuple[str, str]], tagger: str | None = DEFAULT_TAGGER) -> tuple[Vocabulary, Text]:
    """Analyse (title, body) pairs with a vocabulary of their own."""
    vocabulary = Vocabulary()
    tokens = vocabulary.scan(encode_fields(field for document in documents for field in document))
    return vocabulary, finish_text(vocabulary, tokens, tagger)
