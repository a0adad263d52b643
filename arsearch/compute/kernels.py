"""Kernels: loops over arrays, written once as plain Python and compiled only when that pays.

Loading numba takes about half a second, more than most small jobs. So a process interprets
its kernels until it has spent, or expects to spend, about that long, and then compiles them.

A kernel takes numbers, C-contiguous arrays and named tuples of these, and allocates nothing:
its caller supplies the output, and always the same types. That lets it run on memoryviews when interpreted, where
integers never wrap, and without reference counts or the GIL when compiled. Keep every integer
within 63 bits and all real arithmetic in float64, and the two give the same results.
"""

import functools
import gc
import importlib
import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from arsearch import __version__
from arsearch.compute.cache import cache_folder
from arsearch.compute.intrinsics import teach_numba

Array = np.ndarray[Any, Any]
P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Masking an index with this tells the compiler that it need not allow for a negative one.
NON_NEGATIVE = 2**48 - 1
LOAD_SECONDS = 0.6
FIRST_COMPILE_SECONDS = 4.0
# So many calls mark a long-lived process, however little each of them costs.
MAX_INTERPRETED_CALLS = 1000
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_HELPER_OPTIONS = _OPTIONS | {"forceinline": True, "no_cfunc_wrapper": True}


class _Mode:
    """The process's choice between interpreting and compiling."""

    compiled = False
    pinned = False
    seconds = 0.0
    calls = 0
    # The command line replaces this to show that a first compilation is under way.
    announce: Callable[[], AbstractContextManager[Any]] = nullcontext


mode = _Mode()
_unregistered_helpers: list[Callable[..., Any]] = []
_compile_lock = threading.Lock()


def expect(seconds: float) -> None:
    """Say how long the coming work would take if interpreted."""
    if mode.compiled or mode.pinned:
        return
    total = mode.seconds + seconds
    if total > FIRST_COMPILE_SECONDS or mode.calls > MAX_INTERPRETED_CALLS:
        mode.compiled = True
    elif total > LOAD_SECONDS:
        mode.compiled = _kernel_cache().is_dir()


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


def helper(function: F) -> F:
    """Mark a function that kernels call."""
    _unregistered_helpers.append(function)
    return function


class Kernel(Generic[P, R]):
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
                self._compiled = _compile(self.function, args)
            return self._compiled


kernel = Kernel


def interpret(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Call a helper from Python. Given numpy arrays directly, its narrow integers would wrap."""
    run: Callable[..., R] = function
    return run(*map(_interpretable, args), **kwargs)


def _interpretable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.data
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_interpretable, value))
    return value


def _kernel_cache() -> Path:
    return cache_folder() / f"kernels-{__version__}-{sys.implementation.cache_tag}"


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """Yield a function's code, and that of the helpers and constants that numba freezes into it."""
    seen.add(function)
    code = function.__code__
    yield code.co_code + repr((code.co_consts, code.co_names)).encode()
    used = [function.__globals__.get(name) for name in code.co_names]
    modules = [value for value in used if isinstance(value, ModuleType) and value.__name__.startswith("arsearch")]
    for value in used + [getattr(module, name, None) for module in modules for name in code.co_names]:
        if isinstance(value, FunctionType) and value not in seen:
            yield from _ingredients(value, seen)
        elif isinstance(value, np.ndarray | int | float):
            yield np.asarray(value).tobytes()


@functools.cache
def _load_numba() -> Any:
    numba = importlib.import_module("numba")
    teach_numba(_HELPER_OPTIONS)
    return numba


def _compile(function: Callable[..., R], args: tuple[Any, ...]) -> Callable[..., R]:
    numba = _load_numba()
    while _unregistered_helpers:
        numba.extending.register_jitable(**_HELPER_OPTIONS)(_unregistered_helpers.pop())
    # numba notices edits to a kernel's own file only, so each version gets a folder of its own.
    recipe = f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode() + b"".join(_ingredients(function, set()))
    folder = _kernel_cache() / f"{function.__name__}-{zlib.crc32(recipe):08x}"
    is_cached = folder.exists()
    with suppress(OSError):  # Without a writable cache, each process compiles its own.
        folder.mkdir(parents=True, exist_ok=True)
    # numba reads the setting when it wraps the function; the caller's own kernels keep theirs.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=os.access(folder, os.W_OK), nogil=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
    signature = tuple(numba.int64 if isinstance(value, np.integer) else numba.typeof(value) for value in args)
    with nullcontext() if is_cached else mode.announce():
        entry_point = dispatcher.compile(signature)
    if not numba.config.BOUNDSCHECK:
        # The dispatcher would inspect every array on every call, which costs more than a short query.
        return entry_point
    dispatcher.disable_compile()  # So that tests fail on a call with other types.
    return dispatcher
