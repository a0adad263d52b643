"""Compare units and models against relevance judgments. Importing the package loads none of its modules."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arsearch.evaluation.experiment import benchmark

__all__ = ["benchmark"]


def __getattr__(name: str) -> Any:
    if name != "benchmark":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from arsearch.evaluation.experiment import benchmark

    return benchmark
