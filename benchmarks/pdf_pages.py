"""How many of the phrases on some PDF pages a quoted search finds, and what a page costs: pdf_pages.py FOLDER

The folder has the PDFs, and pages.jsonl with a "file" and its "phrases" on each line.
"""

import json
import logging
import statistics
import sys
import tempfile
import time
from pathlib import Path

import arsearch
from arsearch.compute.kernels import pinned
from arsearch.sources import SourceFile, read_documents

ROUNDS = 5


def share_found(folder: Path, ocr: bool) -> float:
    pages = [json.loads(line) for line in (folder / "pages.jsonl").read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        arsearch.index_files([folder / page["file"] for page in pages], scratch, options=arsearch.ReadOptions(ocr=ocr))
        index = arsearch.open_index(scratch)
        return statistics.mean(
            any(page["file"] in hit.id for hit in index.search(arsearch.parse_query(f'"{phrase}"'), k=100))
            for page in pages
            for phrase in page["phrases"]
        )


def page_milliseconds(path: Path) -> float | None:
    """The median CPU time for a page, opening the file included. None if it has no sound page."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        try:
            pages = len(list(read_documents(SourceFile(path, path.name), arsearch.ReadOptions(ocr=False))))
        except arsearch.InputError:
            return None
        times.append((time.process_time() - start) * 1000 / pages)
    return statistics.median(times)


if __name__ == "__main__":
    logging.disable()
    folder = Path(sys.argv[1])
    print(f"Found: {share_found(folder, True):.3f} with OCR, {share_found(folder, False):.3f} without")
    with pinned(True):
        costs = sorted(filter(None, map(page_milliseconds, folder.glob("*.pdf"))))
    print(
        f"CPU ms a page: mean {statistics.mean(costs):.0f}, median {statistics.median(costs):.0f}, most {costs[-1]:.0f}"
    )
