"""The bundled sample: model-written articles and topics, with model-labelled judgments."""

from pathlib import Path

_HERE = Path(__file__).parent
# A wheel carries the checkout's queries folder inside this package.
_QUERIES = _HERE / "queries" if (_HERE / "queries").is_dir() else _HERE.parent.parent / "queries"

CORPUS = _HERE / "corpus.jsonl"
TOPICS = _QUERIES / "topics.tsv"
JUDGMENTS = _QUERIES / "qrels.txt"
