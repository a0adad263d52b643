"""Turn a recipe into machine code with numba, or fetch that from the cache."""

import functools
import importlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from arsearch import __version__
from arsearch.compute.cache import cache_folder, digest
from arsearch.compute.recipes import Kind, Recipe

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}
_HELPER_OPTIONS = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
# The shortcuts have been tried on numba up to this version. Later ones compile and load in the usual, slower way.
_LAST_KNOWN_NUMBA = (0, 68)

unregistered_helpers: list[Callable[..., Any]] = []
_loaded: list[Any] = []  # Machine code lives only as long as these.


def kernel_cache() -> Path:
    return cache_folder() / f"kernels-{__version__}-{sys.implementation.cache_tag}"


def entry_of(recipe: Recipe) -> Path:
    """Return the recipe's place in the cache. Its name covers everything that goes into the machine code."""
    return kernel_cache() / f"{recipe.function.__name__}-{recipe.digest()}-{_toolchain()}"


def checks_bounds() -> bool:
    return bool(_numba().config.BOUNDSCHECK)


def compile_recipe(recipe: Recipe) -> tuple[Callable[..., Any], bytes]:
    """Return the kernel in machine code, and the bytes from which `load` makes it again."""
    numba = _numba()
    with numba.core.compiler_lock.global_compiler_lock:
        linking = importlib.import_module("arsearch.compute.linking") if _has_shortcuts() else None
        while unregistered_helpers:
            function = unregistered_helpers.pop()
            if linking:
                linking.register_helper(function, numba.njit(**_HELPER_OPTIONS)(function))
            else:
                numba.extending.register_jitable(**_HELPER_OPTIONS)(function)
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(recipe.function)
        signature = tuple(map(_numba_type, recipe.kinds))
        dispatcher.targetctx.refresh()
        with linking.optimised_once(dispatcher.targetctx.codegen()) if linking else nullcontext():
            dispatcher.compile(signature)
        _loaded.append(compiled := dispatcher.overloads[signature])
        # The dispatcher would inspect every array on every call, which costs more than a short query.
        return compiled.entry_point, pickle.dumps(compiled._reduce())


def load(code: bytes) -> Callable[..., Any]:
    core = _numba().core
    with core.compiler_lock.global_compiler_lock:
        context = core.registry.cpu_target.target_context
        if not _has_shortcuts():
            context.refresh()  # This sets up the whole compiler, which is most of a small job's time.
        _loaded.append(compiled := core.compiler.CompileResult._rebuild(context, *pickle.loads(code)))
    return compiled.entry_point


def _numba_type(kind: Kind) -> Any:
    types = _numba().types
    if isinstance(kind, tuple):
        return types.BaseTuple.from_types(list(map(_numba_type, kind[1:])), kind[0])
    dtype, *array = re.findall(r"[\w:,]+", kind)
    element = _numba().from_dtype(np.dtype(re.findall(r"(\w+):(\w+)", dtype) or dtype, align=True))
    if not array:
        return element
    return types.Array(element, int(array[0]), "A" if "strided" in array else "C", readonly="readonly" in array)


def _has_shortcuts() -> bool:
    return bool(_numba().version_info.short <= _LAST_KNOWN_NUMBA)


@functools.cache
def _toolchain() -> str:
    """Summarise the compiler, its settings, the processor, and our own code that steers it."""
    numba = _numba()
    versions = [sys.modules[name].__version__ for name in ("numba", "llvmlite")]
    settings = [getattr(numba.config, name, None) for name in _SETTINGS]
    processor = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
    sources = digest(Path(__file__).with_name(f"{name}.py") for name in ("compiler", "instructions", "linking"))
    return xxhash.xxh3_64_hexdigest(repr((versions, settings, processor, sources)).encode())


@functools.cache
def _numba() -> Any:
    numba = importlib.import_module("numba")
    importlib.import_module("arsearch.compute.instructions").teach_numba(_HELPER_OPTIONS)
    return numba
