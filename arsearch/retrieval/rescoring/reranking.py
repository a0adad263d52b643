"""`rerank`: a model reads the query beside each of the best documents, and its opinion is added to their scores."""

import numpy as np

from arsearch.analysis.text import TITLE_SPAN
from arsearch.compute.kernels import Array
from arsearch.meaning.reranker import Reranker
from arsearch.retrieval.ranking.engine import Ranked
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.hits import Hit

POOL = 20
PASSAGE_WORDS, LEAD_WORDS, TITLE_WORDS = 128, 40, 32
WEIGHT = 0.1  # Of a logit, where the best score counts 1.
# Below this logit the gain fades out: how a model orders the texts that it rejects is noise.
FLOOR = -4.0


class Reranking:
    pool = POOL

    def __init__(self, reranker: Reranker, question: str) -> None:
        self._reranker, self._question = reranker, question

    def gains(self, request: Request, ranked: Ranked) -> dict[str, Array]:
        scores, documents = ranked
        logits = self._reranker.logits(self._question, [_reading(request, document) for document in documents])
        return {"rerank": WEIGHT * (abs(scores[0]) or 1) * np.logaddexp(0, logits - FLOOR)}


def _reading(request: Request, document: int) -> str:
    """Return a document's searched fields or, of a long one, its title and the words around its best passage."""
    part, number = request.engine.locate(document)
    segment = request.engine.segments[part]
    texts = segment.searched_texts(number)
    has_title = segment.is_searched[segment.fields_of(segment.spans_of(number))[TITLE_SPAN]]
    title, rest = (texts[0] if has_title else "").split()[:TITLE_WORDS], " ".join(texts[int(has_title) :])
    words = rest.split(maxsplit=PASSAGE_WORDS)
    if len(words) > PASSAGE_WORDS:
        start = max(rest.find(Hit(request, 0, 0.0, document).snippet), 0)
        start = start and rest.rfind(" ", 0, start) + 1
        after = rest[start:].split(maxsplit=PASSAGE_WORDS)[:PASSAGE_WORDS]
        lead = max(LEAD_WORDS, PASSAGE_WORDS - len(after))
        words = rest[:start].rsplit(maxsplit=lead)[-lead:] + after
    return " ".join(title + words[:PASSAGE_WORDS])
