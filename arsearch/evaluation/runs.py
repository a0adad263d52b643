"""TREC runs: a line for each hit, of query, Q0, document, rank, score and system."""

import math
import re
from pathlib import Path
from urllib.parse import quote

from arsearch.sources.streams import open_source

# With the control characters, which a terminal would obey and C programs take for a string's end.
_WHITE_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")
_CELL = re.compile(r"\S+", re.ASCII)  # Only what C takes for white space separates columns.


def trec_id(name: str) -> str:
    """Return an id as one column of a TREC file: with its white space percent-encoded."""
    return _WHITE_SPACE.sub(lambda match: quote(match[0]), name)


def trec_line(query: str, document: str, rank: int, score: float, name: str) -> str:
    """The score is exact as a double, so trec_eval sees the same order and the same ties."""
    return f"{trec_id(query)} Q0 {trec_id(document)} {rank} {float(score)!r} {trec_id(name)}"


def read_run(path: Path) -> dict[str, dict[str, float]]:
    """Return each query's scores by document. As in trec_eval, ranks and columns past the sixth are ignored."""
    run: dict[str, dict[str, float]] = {}
    with open_source(path) as source:
        for line, cells in enumerate(map(_CELL.findall, source.lines()), 1):
            if not cells or cells[0].startswith(("#", "\x1a")):
                continue
            if len(cells) < 6:
                raise source.fault(f"expected query, Q0, document, rank, score and name, not {len(cells)} cells", line)
            query, document, text = trec_id(cells[0]), trec_id(cells[2]), cells[4]
            try:
                score = float(text)
            except ValueError:
                score = math.nan
            if math.isnan(score):
                raise source.fault(f"the score {text:.50} is not a number", line)
            if document in run.setdefault(query, {}):
                raise source.fault(f"the document {document} is repeated for the query {query}", line)
            run[query][document] = score
        if not run:
            raise source.fault("it holds no results")
    return run
