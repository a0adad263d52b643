"""Turn a kernel into machine code with numba, or fetch that from the cache."""

import functools
import importlib
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from arsearch import __version__
from arsearch.compute.cache import cache_folder
from arsearch.compute.intrinsics import teach_numba

R = TypeVar("R")

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_HELPER_OPTIONS = _OPTIONS | {"forceinline": True, "no_cfunc_wrapper": True}
# `_from_cache` has been tried on numba up to this version. Later ones load in the usual, slower way.
_LAST_KNOWN_NUMBA = (0, 68)

unregistered_helpers: list[Callable[..., Any]] = []
_loaded: list[Any] = []  # Machine code lives only as long as these.


def kernel_cache() -> Path:
    return cache_folder() / f"kernels-{__version__}-{sys.implementation.cache_tag}"


def compile_kernel(
    function: Callable[..., R], args: tuple[Any, ...], announce: Callable[[], AbstractContextManager[Any]]
) -> Callable[..., R]:
    """Return the function in machine code, for arguments of these types. A real compilation is announced."""
    numba = _load_numba()
    # numba notices edits to a kernel's own file only, so each version gets a folder of its own.
    recipe = f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode() + b"".join(_ingredients(function, set()))
    folder = kernel_cache() / f"{function.__name__}-{zlib.crc32(recipe):08x}"
    with suppress(OSError):  # Without a writable cache, each process compiles its own.
        folder.mkdir(parents=True, exist_ok=True)
    # numba reads the setting when it wraps the function; the caller's own kernels keep theirs.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=os.access(folder, os.W_OK), nogil=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
    signature = tuple(numba.int64 if isinstance(value, np.integer) else numba.typeof(value) for value in args)
    is_cached = any(folder.glob("*/*.nbc"))
    if not (is_cached and _from_cache(numba, dispatcher, signature)):
        while unregistered_helpers:
            numba.extending.register_jitable(**_HELPER_OPTIONS)(unregistered_helpers.pop())
        with nullcontext() if is_cached else announce():
            dispatcher.compile(signature)
    _loaded.append(dispatcher)
    if not numba.config.BOUNDSCHECK:
        # The dispatcher would inspect every array on every call, which costs more than a short query.
        return dispatcher.overloads[signature].entry_point
    dispatcher.disable_compile()  # So that tests fail on a call with other types.
    return dispatcher


def _from_cache(numba: Any, dispatcher: Any, signature: tuple[Any, ...]) -> bool:
    """Load without first setting up numba's compiler, as its public call would: that is most of a small job's time."""
    if numba.version_info.short <= _LAST_KNOWN_NUMBA and dispatcher.stats.cache_path:
        with numba.core.compiler_lock.global_compiler_lock:
            if compiled := dispatcher._cache._load_overload(signature, dispatcher.targetctx):
                dispatcher.add_overload(compiled)
    return signature in dispatcher.overloads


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
