"""The cache is verified, rebuilt when damaged, used when read-only, and keyed by all that is compiled in."""

import ast
import enum
import os
import random
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

from arsearch.analysis import lexicon
from arsearch.compute import cache, compiler
from arsearch.compute.arrayfile import write_arrays
from arsearch.compute.kernels import helper, kernel, pinned
from arsearch.compute.recipes import Recipe
from arsearch.indexing import manifest

PACKAGE = Path(lexicon.__file__).parents[2]
DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: data[: len(data) // 2] + bytes(1024) + data[len(data) // 2 + 1024 :],
    "one bit": lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
    "noise": lambda data: random.Random(0).randbytes(1000),
}


@helper
def _doubled(value):
    return 2 * value


def _total(values):
    total = 0
    for value in values:
        total += _doubled(value)
    return total


def total_as_in_a_new_process():
    with pinned(compiled=True):
        return kernel(_total)(np.arange(5))


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """Gives the kernels an empty cache, and lists what is compiled."""
    recipes, compile_recipe = [], compiler.compile_recipe
    monkeypatch.setattr(compiler, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compiler, "compile_recipe", lambda recipe: recipes.append(recipe) or compile_recipe(recipe))
    return recipes


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_kernel_is_compiled_again_once(damage, compilations):
    assert total_as_in_a_new_process() == total_as_in_a_new_process() == 20
    (entry,) = compiler.kernel_cache().glob("_total-*")
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert total_as_in_a_new_process() == total_as_in_a_new_process() == 20
    assert len(compilations) == 2


def test_an_entry_under_another_name_is_refused(tmp_path):
    cache.store(tmp_path / "one", b"code")
    assert cache.fetch(tmp_path / "one") == b"code"
    assert cache.fetch((tmp_path / "one").rename(tmp_path / "other")) is None


def test_kernels_run_without_any_cache(compilations):
    compiler.kernel_cache().write_text("A file is in the folder's place.")
    assert total_as_in_a_new_process() == 20


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_lexicon_is_compiled_again_once(damage, tmp_path, monkeypatch):
    sound, calls = lexicon.load_lexicon(), []
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr("arsearch.analysis.lexicon.compiler.compile_lexicon", lambda: calls.append(1) or sound)
    load, entry = lexicon.load_lexicon.__wrapped__, lexicon.lexicon_entry()
    with pinned(compiled=False), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        load()
        entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
        checksums = {write_arrays(nowhere, {"lexicon": own}) for own in (sound, load(), load())}
    assert len(checksums) == 1 and len(calls) == 2


def test_the_lexicons_key_covers_the_modules_that_make_it():
    covered = {path for pattern in lexicon.SOURCES for path in PACKAGE.glob(pattern)}
    imported = set()
    for path in (path for path in covered if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("arsearch.analysis"):
                module = PACKAGE.parent.joinpath(*node.module.split("."))
                imported |= {module.with_suffix(".py"), *(module / f"{name.name}.py" for name in node.names)}
    assert {path for path in imported if path.exists()} <= covered


@pytest.mark.parametrize("table", ["characters", "expansions"])
def test_the_analysers_fingerprint_covers_the_unicode_tables(table, monkeypatch):
    before, tables = manifest.analyser_fingerprint(), lexicon.load_lexicon()
    changed = getattr(tables, table).copy()
    changed[-1] ^= 1
    monkeypatch.setattr(manifest, "load_lexicon", lambda: tables._replace(**{table: changed}))
    assert manifest.analyser_fingerprint.__wrapped__() != before


def digest_of(source="def run(pair): return inner(pair.a)\ndef inner(a): return a + C", fields="a b", **names):
    names = {"C": 1, "dtype": np.int32} | names
    exec(source, names)
    return Recipe.of(names["run"], (namedtuple("Pair", fields)(np.zeros(1, names["dtype"]), 0),)).digest()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"C": 1}, {"C": 2}),
        ({"C": 1}, {"C": 1.0}),
        ({"C": (1, (2, 3))}, {"C": (1, (2, 4))}),
        ({"C": b"a"}, {"C": b"b"}),
        ({"C": np.int32}, {"C": np.int64}),
        ({"C": np.float32(1)}, {"C": np.float32(2)}),
        ({"C": np.zeros(2, np.int32)}, {"C": np.zeros(1, np.int64)}),
        ({"C": np.zeros((2, 3))}, {"C": np.zeros((3, 2))}),
        ({"C": enum.IntEnum("E", "A B")}, {"C": enum.IntEnum("E", "B A")}),
        ({"C": namedtuple("T", "a b")}, {"C": namedtuple("T", "b a")}),
        ({"fields": "a b"}, {"fields": "b a"}),
        ({"dtype": np.int32}, {"dtype": np.uint32}),
        ({"source": "def run(pair, k=1): return k"}, {"source": "def run(pair, k=2): return k"}),
        *(
            ({"source": source.format(1)}, {"source": source.format(2)})
            for source in (
                "def run(pair): return inner()\ndef inner(): return {}",
                "def run(pair): return (lambda: D)()\nD = {}",
                "run = (lambda k: lambda pair: k)({})",
                "import types\nm = types.ModuleType('arsearch.m')\nm.D = {}\ndef run(pair): return m.D",
            )
        ),
    ],
)
def test_a_kernels_key_covers_what_is_compiled_in(one, other):
    assert digest_of(**one) == digest_of(**one) != digest_of(**other)


@pytest.mark.parametrize("setting", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_OPT": "1"}, {"PYTHONHASHSEED": "1"}])
def test_a_kernels_key_covers_the_processor_and_settings_and_nothing_by_chance(setting):
    code = """
from arsearch.compute import ahead, compiler, recipes
for line in ahead.RECIPES.read_bytes().splitlines():
    print(compiler.entry_of(recipes.Recipe.parse(line)).name)
"""
    usual, changed = (
        set(subprocess.check_output([sys.executable, "-c", code], env=os.environ | own).split())
        for own in ({}, setting)
    )
    assert usual and (usual == changed if "PYTHONHASHSEED" in setting else usual.isdisjoint(changed))


def test_tests_refuse_other_types_than_a_kernel_was_compiled_for(compilations):
    if not compiler.checks_bounds():
        pytest.skip("the checks are off")
    total = kernel(_total)
    with pinned(compiled=True), pytest.raises(TypeError, match="float64"):
        total(np.arange(3))
        total(np.ones(3))
