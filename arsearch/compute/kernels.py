"""Kernels: loops over arrays, written once as plain Python and compiled only when that pays.

Loading numba takes about a quarter of a second, more than the smallest jobs. So a process interprets
its kernels until it has spent, or expects to spend, about that long, and then compiles them.
With an empty cache it goes on for longer, since compiling takes seconds.

A kernel takes numbers, C-contiguous arrays and named tuples of these, and allocates nothing:
its caller supplies the output, and always the same types. That lets it run on memoryviews when interpreted, where
integers never wrap, and without reference counts or the GIL when compiled. Keep every integer
within 63 bits, every index at 0 or more and all real arithmetic in float64, and the two give the same results.
"""

import atexit
import ctypes
import functools
import gc
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from arsearch.compute import cache, compiler
from arsearch.compute.recipes import Recipe

type Array = np.ndarray[Any, Any]
type Row = Any  # An element of an array of records. In a kernel its fields are attributes.

LOAD_SECONDS = 0.25
FIRST_COMPILE_SECONDS = 4.0
# So many calls mark a long-lived process, however little each of them costs.
MAX_INTERPRETED_CALLS = 1000


class _Mode:
    """The process's choice between interpreting and compiling."""

    compiled = False
    pinned = False
    seconds = 0.0
    calls = 0
    # With an empty cache, the other cores compile for as long as this one goes on interpreting.
    ahead: ExitStack | None = None
    foreseen: Sequence[str] = ()  # The packages whose kernels they begin with.
    # The command line replaces this to show that a first compilation is under way.
    announce: Callable[[], AbstractContextManager[Any]] = nullcontext


mode = _Mode()
used_recipes: list[Recipe] = []  # In order of first use.
_compile_lock = threading.Lock()


def expect(seconds: float) -> None:
    """Say how long the coming work would take if interpreted."""
    if mode.compiled or mode.pinned:
        return
    total = mode.seconds + seconds
    if total > FIRST_COMPILE_SECONDS:
        mode.compiled = True
    elif total > LOAD_SECONDS or mode.calls > MAX_INTERPRETED_CALLS:
        mode.compiled = os.path.exists(_mark_of_use())  # noqa: PTH110 (it allows for a folder without permission)
        if not mode.compiled and not mode.ahead:
            from arsearch.compute.ahead import workers

            mode.ahead = ExitStack()
            mode.ahead.enter_context(workers().beside(mode.foreseen))
            # Left to the collector, it would wait for ever for a lock that a thread held when Python stopped it.
            atexit.register(mode.ahead.close)
    if mode.compiled and mode.ahead:
        mode.ahead.close()


@functools.cache
def _mark_of_use() -> Path:
    """It exists once any process has needed compiled kernels, and not merely had some compiled ahead."""
    return compiler.kernel_cache() / "in-use"


@contextmanager
def compiling_beside() -> Iterator[None]:
    """For a first run's other slow work, which leaves cores free to compile the kernels."""
    from arsearch.compute.ahead import workers

    with mode.announce(), nullcontext() if mode.pinned and not mode.compiled else workers().beside(mode.foreseen):
        yield


@contextmanager
def pinned(compiled: bool) -> Iterator[None]:
    """Run every kernel in one way, whatever the work."""
    before = mode.compiled, mode.pinned
    mode.compiled, mode.pinned = compiled, True
    try:
        yield
    finally:
        mode.compiled, mode.pinned = before


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many lasting objects, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def helper[F: Callable[..., Any]](function: F) -> F:
    """Mark a function that kernels call."""
    compiler.unregistered_helpers.append(function)
    return function


class Kernel[**P, R]:
    """A function that Python calls, and that runs interpreted or compiled."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._compiled: Callable[..., R] | None = None
        functools.update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if mode.compiled:
            return (self._compiled or self._compile(args))(*args)
        start = time.perf_counter()
        result = interpret(self.function, *args, **kwargs)
        mode.seconds += time.perf_counter() - start
        mode.calls += 1
        expect(0)
        return result

    def _compile(self, args: tuple[Any, ...]) -> Callable[..., R]:
        with _compile_lock, collector_paused():
            if self._compiled is None:
                recipe = Recipe.of(self.function, args)
                code = _machine_code(recipe)
                self._compiled = _checked(code, recipe) if compiler.checks_bounds() else code
                used_recipes.append(recipe)
            return self._compiled


kernel = Kernel


def _machine_code(recipe: Recipe) -> Callable[..., Any]:
    entry = compiler.entry_of(recipe)
    if (code := cache.fetch(entry)) is None:
        from arsearch.compute.ahead import workers

        with mode.announce():
            if (code := workers().code_for(recipe, entry)) is None:
                function, made = compiler.compile_recipe(recipe)
                cache.store(entry, made)
    if not used_recipes:
        with suppress(OSError):
            _mark_of_use().touch()
    return function if code is None else compiler.load(code)


def _checked[R](code: Callable[..., R], recipe: Recipe) -> Callable[..., R]:
    """Machine code takes its arguments' types on trust. Tests, which check bounds, check those too."""

    def call(*args: Any) -> R:
        if (given := Recipe.of(recipe.function, args)) != recipe:
            raise TypeError(f"a kernel was compiled for {recipe.line.decode()}, and given {given.line.decode()}")
        return code(*args)

    return call


def interpret[**P, R](function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Call a helper from Python. Given numpy arrays directly, its narrow integers would wrap."""
    run: Callable[..., R] = function
    return run(*map(_interpretable, args), **kwargs)


def _interpretable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _as_structures(value) if value.dtype.names else value.data
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_interpretable, value))
    return value


def _as_structures(records: Array) -> Any:
    """A memoryview cannot read records; ctypes can, and as Python's own numbers."""
    kind = _structure_for(records.dtype)
    for length in reversed(records.shape):
        kind *= length
    return kind.from_buffer(records)


@functools.cache
def _structure_for(dtype: np.dtype[Any]) -> Any:
    """Records are aligned as C aligns them. numpy's own conversion packs them, in a way that Python deprecates."""
    fields = [(name, np.ctypeslib.as_ctypes_type(dtype[name])) for name in dtype.names or ()]
    return type("Record", (ctypes.Structure,), {"_fields_": fields})
