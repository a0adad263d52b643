"""Time jobs on inputs of several sizes, and print a Markdown table with a column for each size."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from compare import print_row

Timings = Iterator[tuple[str, float]]


def mean_ms(job: Callable[[Any], object], inputs: Sequence[Any] = (None,)) -> float:
    started = time.perf_counter()
    for one in inputs:
        job(one)
    return (time.perf_counter() - started) / len(inputs) * 1e3


def print_table(heading: str, columns: Iterable[tuple[int, Timings]]) -> None:
    timings = {size: dict(own) for size, own in columns}
    print_row([heading, *(f"{size:,} documents" for size in timings)])
    print_row(["---", *["--:"] * len(timings)])
    for name in next(iter(timings.values())):
        print_row([name, *(f"{own[name]:,.{0 if own[name] >= 20 else 2}f}" for own in timings.values())])
    print()
