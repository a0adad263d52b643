"""Read graded relevance judgments, in TREC's layout or BEIR's."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mode

from arsearch.evaluation.memory import Argument, Origin, judgment_records
from arsearch.evaluation.rows import (
    QUERY_ID_NAMES,
    Row,
    best_separator,
    column_named,
    id_text,
    split_rows,
    structured_records,
)
from arsearch.evaluation.runs import trec_id
from arsearch.sources.delimited import SEPARATORS
from arsearch.sources.fields import Record
from arsearch.sources.streams import Source, open_source
from arsearch.sources.tables import HEADER_SEARCH_ROWS

# Grades by query and document. Ids are spelled as in a TREC run.
type Judgments = dict[str, dict[str, int]]

_COLUMN_NAMES = (
    f"{QUERY_ID_NAMES} query topic الاستعلام السؤال",
    "corpus_id doc_id document_id docno passage_id pid doc document رقم_الوثيقة الوثيقة",
    "score relevance rel grade label judgment الدرجة الصلة",
)
_GRADE = re.compile(r"([+-]?\d{1,4})(?:[.,]0{1,2}|(?:\.0+)?[Ee]\+?0+)?")
_EXPECTED = "expected a query, a document and a whole grade, as in: q1 0 d7 2"


def read_judgments(path: Path) -> Judgments:
    """A grade of 1 or more is relevant. A judgment may be repeated, but not contradicted."""
    with open_source(path) as source:
        records = structured_records(source)
        return _gathered(source, _from_text(source) if records is None else _from_records(source, records))


def as_judgments(given: object) -> Judgments:
    """Take grades by query and document, rows of the three, or a DataFrame."""
    origin = Argument("qrels")
    return _gathered(origin, _from_records(origin, judgment_records(origin, given)))


def _gathered(origin: Origin, rows: Iterable[Row]) -> Judgments:
    judgments: Judgments = {}
    for line, cells in rows:
        query, document, grade = trec_id(id_text(cells[0])), trec_id(cells[1]), _GRADE.fullmatch(cells[2])
        if not (query and document and grade):
            raise origin.fault(_EXPECTED, line)
        earlier = judgments.setdefault(query, {}).setdefault(document, int(grade[1]))
        if earlier != int(grade[1]):
            raise origin.fault(f"the query {query} already gives {document} the grade {earlier}", line)
    if not judgments:
        raise origin.fault("it holds no judgments")
    return judgments


def _named_columns(header: list[str]) -> list[int] | None:
    columns = [column for names in _COLUMN_NAMES if (column := column_named(header, names)) is not None]
    return columns if len(columns) == len(_COLUMN_NAMES) else None


def _from_records(origin: Origin, records: Iterable[tuple[int, Record]]) -> Iterator[Row]:
    for line, record in records:
        if not (columns := _named_columns(list(record))):
            raise origin.fault(f"expected query-id, corpus-id and score among {', '.join(record):.200}", line)
        values = list(record.values())
        query, document, grade = (values[column] for column in columns)
        grade = int(grade) if isinstance(grade, bool) else grade
        yield line, [id_text(query), document if isinstance(document, str) else id_text(document), id_text(grade)]


def _is_judgment(cells: list[str]) -> bool:
    return len(cells) in (3, 4) and bool(_GRADE.fullmatch(cells[-1]))


def _from_text(source: Source) -> Iterator[Row]:
    separator = best_separator(source, f"{SEPARATORS} ", lambda _, row: _is_judgment(row) or bool(_named_columns(row)))
    rows = list(split_rows(source, separator or " "))
    for position, (_, header) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        if columns := _named_columns(header):
            for line, cells in rows[position:]:
                if not max(columns) < len(cells) <= len(header):
                    raise source.fault(f"the row has {len(cells)} cells and the header {len(header)}", line)
                if cells != header:
                    yield line, [cells[column] for column in columns]
            return
    rows = [(line, cells) for line, cells in rows if not cells[0].startswith("#")]
    width = mode([len(cells) for _, cells in rows if _is_judgment(cells)] or [0])
    has_begun = False
    for line, cells in rows:
        if _is_judgment(cells) and len(cells) == width:
            has_begun = True
            yield line, [cells[0], *cells[-2:]]
        # A title or an unknown header may stand above the first judgment.
        elif has_begun or (len(cells) > 1 and any(map(str.isdigit, cells[0]))):
            raise source.fault(_EXPECTED, line)
