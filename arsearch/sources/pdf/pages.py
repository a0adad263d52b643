"""For each page, choose between its text layer and OCR, or leave it out and say so."""

import itertools
from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from enum import Enum

from arsearch.sources.fields import Section
from arsearch.sources.office import stated_title
from arsearch.sources.pdf import PdfJob, ocr
from arsearch.sources.pdf.layer import Layer, open_layers
from arsearch.sources.pdf.shapes import UNKNOWN
from arsearch.sources.pdf.wording import Judge, Quality, word_set
from arsearch.sources.streams import Source

# A scan may have a few words of text on it: a stamp, or a running head.
_SCAN_COVER = 0.5
_STAMP_WORDS = 25
# Pages whose layers are read while OCR works on an earlier one.
_BACKLOG = 256
_MOST_NAMED = 20


class _Flaw(Enum):
    BLANK = "blank pages"
    SCANNED = "scanned pages left out"
    GARBLED = "garbled pages left out"
    PICTURED = "pages whose picture was not read"
    DOUBTFUL = "pages with many unknown words, which may be misread"


def read_pages(source: Source, allow_ocr: bool, job: PdfJob) -> Iterator[Section]:
    judge, flaws, title, size = Judge(), defaultdict[_Flaw, list[int]](list), None, 0
    # Tesseract is not looked for until a page needs it.
    threads = job.ocr_threads if allow_ocr and not job.is_unjudged else 0
    with open_layers(source, judge) as (stated, layers), closing(_with_ocr(source, layers, threads)) as readings:
        for number, (layer, recognised) in enumerate(readings, 1):
            text, is_ocr, flaw = _unjudged(layer) if job.is_unjudged else _choose(layer, recognised, judge)
            if flaw:
                flaws[flaw].append(number)
                job.awaits_ocr |= recognised is None and _needs_ocr(layer)
            if text:
                size += len(text)
                source.check_expansion(size)
                title = stated_title(stated, text) if title is None else title
                yield Section(
                    number, f"page={number}", title, text, {"page": number} | ({"ocr": True} if is_ocr else {})
                )
    remarks = [f"{flaw.value}: {_ranges(flaws[flaw])}" for flaw in _Flaw if flaw in flaws]
    if job.awaits_ocr:
        remedy = "without --no-ocr" if ocr.is_installed() else f"after installing OCR: {ocr.INSTALL_COMMAND}"
        remarks.append(f"to read them, index it again {remedy}")
    if title is None:
        raise source.fault("; ".join(["it has no text that can be read", *remarks]))
    if remarks:
        source.note("; ".join(remarks))


def _needs_ocr(layer: Layer) -> bool:
    is_scan = layer.pictured > _SCAN_COVER and len(layer.text.split()) < _STAMP_WORDS
    return is_scan or layer.quality < Quality.SOUND or not (layer.text or layer.is_blank)


def _with_ocr(source: Source, layers: Iterable[Layer], threads: int) -> Generator[tuple[Layer, str | None]]:
    """Give each layer in order, with what OCR reads on its page if that is needed. No threads, no OCR."""
    waiting: deque[tuple[Layer, Future[str] | None]] = deque()

    def recognise(number: int, layer: Layer) -> str:
        try:
            return ocr.recognise(source.path, number, layer.numbers)
        except ocr.OcrError as error:
            raise source.fault(f"OCR failed on this page ({error}); --no-ocr indexes the rest", number) from None

    def oldest() -> tuple[Layer, str | None]:
        layer, job = waiting.popleft()
        return layer, job.result() if job else None

    pool, has_begun = ThreadPoolExecutor(threads or 1), False
    try:
        for number, layer in enumerate(layers, 1):
            is_due = threads > 0 and _needs_ocr(layer) and ocr.is_installed()
            if is_due and not has_begun:
                source.note(f"reading pages by OCR, which is slow, starting with page {number}")
                has_begun = True
            waiting.append((layer, pool.submit(recognise, number, layer) if is_due else None))
            while waiting and (len(waiting) > _BACKLOG or not (job := waiting[0][1]) or job.done()):
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


def _unjudged(layer: Layer) -> tuple[str, bool, None]:
    return layer.text or (UNKNOWN if layer.quality is Quality.GARBLED else ""), False, None


def _choose(layer: Layer, recognised: str | None, judge: Judge) -> tuple[str, bool, _Flaw | None]:
    """The page's text, whether it is OCR's, and what the user should know."""
    if not _needs_ocr(layer):
        return layer.text, False, None if layer.text else _Flaw.BLANK
    own, seen = word_set(layer.text), word_set(recognised or "")
    is_legible = bool(seen) and judge.quality(recognised or "") > Quality.GARBLED
    if layer.quality is Quality.SOUND and layer.text:
        if recognised and is_legible and len(seen - own) > len(own):
            # OCR has seen the stamp too, but the layer spells it better.
            return recognised if own <= seen else f"{layer.text}\n{recognised}", True, None
        return layer.text, False, _Flaw.PICTURED if recognised is None else None
    if recognised and layer.text:
        # Names and dialects are not in the lexicon either. If OCR sees those very words, the layer is right.
        strange = own - judge.known(own)
        if 2 * len(strange & seen) > len(strange):
            return layer.text, False, None
    if recognised and is_legible and (layer.quality is not Quality.DOUBTFUL or judge.sense(recognised) > layer.sense):
        return recognised, True, None
    if layer.quality is Quality.DOUBTFUL:
        return layer.text, False, _Flaw.DOUBTFUL
    return "", False, _Flaw.GARBLED if layer.quality is Quality.GARBLED else _Flaw.SCANNED


def _ranges(numbers: list[int]) -> str:
    """Such as "1-3, 7"."""
    runs = [[number for _, number in run] for _, run in itertools.groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    named = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs]
    more = sum(map(len, runs[_MOST_NAMED:]))
    return ", ".join(named[:_MOST_NAMED]) + (f" and {more} more" if more else "")
