"""Let an immutable object keep what is derived from it, for as long as it lives."""

from collections.abc import Callable, Hashable
from typing import Any, Self

# For each function. Its arguments may come from users, as the bounds of a filter do.
MAX_RESULTS = 64


class Memo:
    def __init__(self) -> None:
        self._results: dict[Callable[..., Any], dict[tuple[Hashable, ...], Any]] = {}

    def derived[T](self: Self, function: Callable[..., T], *args: Hashable) -> T:
        """Return `function(self, *args)`. Two threads may both compute it, and then either result serves."""
        try:
            return self._results[function][args]
        except KeyError:
            pass
        result, kept = function(self, *args), self._results.get(function, {})
        self._results[function] = {**dict(list(kept.items())[1 - MAX_RESULTS :]), args: result}
        return result
