"""Time each source format and each keyphrase method on the first 10, 100 and 1,000 documents of a corpus.

    inputs.py CORPUS.jsonl [formats] [keyphrases]

Needs the `test` extra.
"""

import csv
import gzip
import io
import itertools
import json
import re
import sys
import tempfile
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path

import docx
import openpyxl
from growth import Timings, mean_ms, print_table
from peers import read

import arsearch
from arsearch.compute.kernels import pinned
from arsearch.keyphrases.methods import METHODS

sys.path.append(str(Path(__file__).parent.parent / "tests/support"))
from pdfs import arabic, pdf

SIZES = (10, 100, 1000)
MAX_CELL = 32_767  # Excel's limit.
Rows = list[tuple[str, str]]


def as_table(rows: Rows) -> str:
    csv.writer(text := io.StringIO()).writerows([("id", "text"), *rows])
    return text.getvalue()


def as_workbook(rows: Rows) -> bytes:
    workbook = openpyxl.Workbook()
    for name, text in [("id", "text"), *rows]:
        workbook.active.append([name, text[:MAX_CELL]])
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def as_word(text: str) -> bytes:
    document = docx.Document()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_pdf(text: str) -> bytes:
    lines = textwrap.wrap(re.sub("[^ء-ي]+", " ", re.sub("[\u064b-\u0652]", "", text)), 80) or ["ماء"]
    pages = (lines[start : start + 40] for start in range(0, len(lines), 40))
    return pdf(*([arabic(550, 780 - 18 * number, line) for number, line in enumerate(page)] for page in pages))


def as_lines(rows: Rows) -> str:
    return "".join(json.dumps({"id": name, "text": text}, ensure_ascii=False) + "\n" for name, text in rows)


def tagged(rows: Rows, record: str, name: str, text: str) -> str:
    parts = (f"<{name}>{escape(row[0])}</{name}>\n<{text}>{escape(row[1])}</{text}>" for row in rows)
    return "".join(f"<{record}>\n{part}\n</{record}>\n" for part in parts)


ALL_IN_A_FILE: dict[str, Callable[[Rows], str | bytes]] = {
    ".jsonl": as_lines,
    ".jsonl.gz": lambda rows: gzip.compress(as_lines(rows).encode()),
    ".json": lambda rows: json.dumps([{"id": name, "text": text} for name, text in rows], ensure_ascii=False),
    ".csv": as_table,
    ".cp1256.csv": lambda rows: as_table(rows).encode("cp1256", "ignore"),
    ".xlsx": as_workbook,
    ".xml": lambda rows: f"<records>{tagged(rows, 'record', 'id', 'text')}</records>",
    ".trec": lambda rows: tagged(rows, "DOC", "DOCNO", "TEXT"),
}
A_FILE_EACH: dict[str, Callable[[str], str | bytes]] = {
    ".txt": str,
    ".cp1256.txt": lambda text: text.encode("cp1256", "ignore"),
    ".md": str,
    ".html": lambda text: "<html><body>" + "".join(f"<p>{escape(line)}</p>" for line in text.splitlines()),
    ".docx": as_word,
    ".pdf": as_pdf,
}


def indexing_ms(contents: list[str | bytes], suffix: str) -> float:
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "files")).mkdir()
        for number, content in enumerate(contents):
            (folder / f"{number}{suffix}").write_bytes(content.encode() if isinstance(content, str) else content)
        summaries = []
        taken = mean_ms(lambda _: summaries.append(arsearch.index_files(folder, Path(temporary, "index"))))
    if summaries[0].problems:
        sys.exit(summaries[0].problems[0])
    return taken


def time_formats(rows: Rows) -> Timings:
    for suffix, write in ALL_IN_A_FILE.items():
        yield f"One `{suffix}`", indexing_ms([write(rows)], suffix)
    for suffix, write_one in A_FILE_EACH.items():
        yield f"A `{suffix}` each", indexing_ms([write_one(text) for _, text in rows], suffix)


def time_keyphrases(rows: Rows) -> Timings:
    texts = [text for _, text in rows]
    for method in METHODS:
        yield f"`{method}`", mean_ms(lambda own: list(arsearch.extract_keyphrases_many(texts, method=own)), [method])


GROUPS = {"formats": time_formats, "keyphrases": time_keyphrases}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(GROUPS):
        sys.exit(__doc__)
    documents = list(itertools.islice(read(Path(sys.argv[1])), SIZES[-1] + SIZES[0]))
    with pinned(compiled=True):
        for group in sys.argv[2:] or GROUPS:
            list(GROUPS[group](documents[-SIZES[0] :]))  # Loads the libraries and kernels.
            print_table(f"{group}, ms", ((size, GROUPS[group](documents[:size])) for size in SIZES))
