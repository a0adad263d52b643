"""Workers turn files, and byte ranges of large ones, into segments. The coordinator alone commits them.

A segment holds only its own counts, which a search sums term by term, so it needs nothing from
the others. What a dead worker left behind is in no manifest, and the coordinator sweeps it away.
"""

from collections.abc import Iterator
from pathlib import Path

from arsearch.cluster.connection import connect, unseen
from arsearch.errors import InputError
from arsearch.indexing.ingest import Built, Progress, Task, build_tasks
from arsearch.indexing.ledger import stamp_of
from arsearch.indexing.storage import HOLDER, storage_errors
from arsearch.indexing.units import Settings
from arsearch.sources import split_file

MIN_JOB_BYTES, MAX_JOB_BYTES = 1 << 16, 1 << 28  # The larger makes about one full segment.


def build_on_cluster(
    address: str, tasks: list[Task], folder: Path, settings: Settings, progress: Progress | None = None
) -> Built:
    if any(task.file.path is None for task in tasks):
        raise InputError("workers cannot read standard input: save it to a file that they can see")
    sizes = {task.source: _size(task) for task in tasks}
    # The lock's note names this very process, so a folder of the same name elsewhere cannot pass for the index.
    holder = (folder / HOLDER).read_bytes()
    with connect(address) as cluster:
        job_bytes = min(max(sum(sizes.values()) // cluster.threads + 1, MIN_JOB_BYTES), MAX_JOB_BYTES)
        large = [task for task in tasks if sizes[task.source] > job_bytes]
        spans = dict(zip(large, cluster.map(_split, [(t, sizes[t.source], job_bytes) for t in large]), strict=True))
        pieces = [task._replace(span=span) for task in tasks for span in spans.get(task, [None])]
        calls = [
            (job, [sizes[task.source] for task in job], folder, holder, settings)
            for job in _jobs(pieces, sizes, job_bytes)
        ]
        results = cluster.map(_build, calls, lambda result: progress and progress(result[1]))
    # Of a file's faults, the first is reported, as in a local build.
    rejected = {source: reason for built, _ in reversed(results) for source, reason in built.rejected.items()}
    awaiting_ocr = frozenset(source for built, _ in results for source in built.awaiting_ocr)
    return Built([segment for built, _ in results for segment in built.segments], rejected, awaiting_ocr)


def _size(task: Task) -> int:
    return (stamp_of(str(task.file.path)) or (-1,))[0]


def _jobs(tasks: list[Task], sizes: dict[str, int], job_bytes: int) -> Iterator[list[Task]]:
    job: list[Task] = []
    total = 0
    for task in tasks:
        job.append(task)
        total += job_bytes if task.span else sizes[task.source]
        if total >= job_bytes:
            yield job
            job, total = [], 0
    if job:
        yield job


def _require_visible(task: Task, size: int) -> None:
    if _size(task) != size:
        raise unseen(str(task.file.path))


def _split(task: Task, size: int, job_bytes: int) -> list[tuple[int, int] | None]:
    _require_visible(task, size)
    return split_file(task.file, job_bytes)


def _build(tasks: list[Task], sizes: list[int], folder: Path, holder: bytes, settings: Settings) -> tuple[Built, int]:
    """Return the segments, and about how many documents they hold."""
    if not (folder / HOLDER).is_file() or (folder / HOLDER).read_bytes() != holder:
        raise unseen(folder)
    for task, size in zip(tasks, sizes, strict=True):
        _require_visible(task, size)
    counts: list[int] = []
    with storage_errors(folder):
        # The cluster already has a job for each core.
        return build_tasks(tasks, folder, settings, counts.append, 1), sum(counts)
