"""`prepare`, and the workers that compile ahead. The commands run as in production, without the tests' checks."""

import os
import subprocess
import sys

import numpy as np
import orjson
import pytest

import arsearch
from arsearch import sample
from arsearch.compute import ahead, bits, cache, compiler, kernels
from arsearch.compute.kernels import pinned
from arsearch.compute.recipes import Recipe
from arsearch.index import SEARCHING

# Root may write anywhere, so Python refuses on the system's behalf.
READ_ONLY = """
import os, sys
def refuse(event, arguments):
    is_write = event in ("os.mkdir", "os.utime") or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if is_write and str(arguments[0]).startswith(os.environ["ARSEARCH_CACHE"]):
        raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""
NEVER_COMPILING = """
from arsearch.compute import kernels
kernels.FIRST_COMPILE_SECONDS, kernels.LOAD_SECONDS = 1e9, -1
kernels.mode.announce = None
import arsearch.cli.progress
arsearch.cli.progress.show_compilation = lambda: None
kernels.expect(0)
assert kernels.mode.compiled
"""
MAIN = "from arsearch.cli import main; main()"
QUERIES = ["الطاقة الشمسية", '"الطاقة الشمسية" -الرياح', "محط* title:الطاقة", "root:كتب", "الطاقه الشمسيى"]


def run(folder, code, *arguments):
    settings = os.environ | {"ARSEARCH_CACHE": str(folder), "NUMBA_BOUNDSCHECK": "0"}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=settings, capture_output=True, encoding="utf-8", timeout=900)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A cache that `prepare` filled from nothing, and the recipes that it used."""
    folder = tmp_path_factory.mktemp("cache")
    listing = """
import atexit
from arsearch.compute.kernels import used_recipes
atexit.register(lambda: print(*(recipe.line.decode() for recipe in used_recipes), sep="\\n"))
"""
    result = run(folder, listing + MAIN, "prepare")
    assert result.returncode == 0, result.stderr
    message, *recipes = result.stdout.splitlines()
    assert str(folder) in message
    return folder, recipes


def test_the_list_of_kernels_is_current(prepared):
    listed = ahead.RECIPES.read_text(encoding="utf-8").splitlines()
    assert sorted(listed) == sorted(prepared[1]), "run python -m arsearch.preparing"


def test_prepare_reaches_every_kernel_but_those_of_training(prepared):
    code = """
import gc, importlib, pkgutil, arsearch
from arsearch.compute.kernels import Kernel
for module in pkgutil.walk_packages(arsearch.__path__, "arsearch."):
    if module.name.split(".")[1] not in ("__main__", "training"):
        importlib.import_module(module.name)
print(*(f"{own.__module__}:{own.__qualname__}" for own in gc.get_objects() if type(own) is Kernel))
"""
    defined = {name for name in run(prepared[0], code).stdout.split() if ".training." not in name}
    assert defined == {orjson.loads(line)[0] for line in prepared[1]}, "add the work to arsearch/preparing.py"


def test_work_after_prepare_compiles_nothing_in_a_read_only_cache_and_agrees_with_python(prepared, tmp_path):
    def command(*arguments):
        result = run(prepared[0], READ_ONLY + NEVER_COMPILING + MAIN, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    index = ("--index", tmp_path / "index")
    command("index", sample.CORPUS, *index)
    with pinned(compiled=False):
        arsearch.index_files(sample.CORPUS, tmp_path / "interpreted")
        interpreted = arsearch.open_index(tmp_path / "interpreted")
        for query in QUERIES:
            hits = [orjson.loads(line) for line in command("search", query, "--json", *index).splitlines()]
            expected = interpreted.search(arsearch.parse_query(query))
            assert [hit["id"] for hit in hits] == [hit.id for hit in expected]
            assert [hit["score"] for hit in hits] == pytest.approx([hit.score for hit in expected], abs=1e-4)
    command("delete", next(iter(interpreted)).id, *index)
    command("bench", "--queries", sample.TOPICS, "--qrels", sample.JUDGMENTS, *index)
    command("keyphrases", sample.CORPUS)
    command("rebuild", *index)


def test_prepare_says_when_it_cannot_write(tmp_path):
    result = run(tmp_path / "cache", READ_ONLY + MAIN, "prepare")
    assert result.returncode == 1 and "ARSEARCH_CACHE" in result.stderr and "Traceback" not in result.stderr


@pytest.fixture
def listed(tmp_path, monkeypatch):
    """A kernel that is listed after one that is no more, an empty cache, and two cores."""
    recipe = Recipe.of(bits._pack.function, (np.zeros(1, np.int32), 1, np.zeros(1, np.uint32)))
    (tmp_path / "list").write_bytes(b'["arsearch.compute.bits:gone"]\n' + recipe.line)
    monkeypatch.setattr(ahead, "RECIPES", tmp_path / "list")
    monkeypatch.setattr(ahead, "cores", lambda: 2)
    for module in (cache, compiler):
        monkeypatch.setattr(module, "cache_folder", lambda: tmp_path)
    return recipe, compiler.entry_of(recipe)


def test_a_worker_delivers_code_that_runs_and_caches_it(listed):
    code, words = ahead.Workers().code_for(*listed), np.zeros(2, np.uint32)
    compiler.load(code)(np.array([1, 2], np.int32), 4, words)
    assert words[0] == 0x21 and cache.fetch(listed[1]) == code


@pytest.mark.parametrize("worker", ["raise SystemExit", "print('a greeting')"])
def test_a_failed_worker_leaves_the_kernel_to_its_caller(worker, listed, monkeypatch):
    monkeypatch.setattr(ahead, "_WORKER", worker)
    assert ahead.Workers().code_for(*listed) is None


def test_only_one_process_at_a_time_has_workers(listed):
    other = ahead.Workers()
    assert other._has_turn() and ahead.Workers().code_for(*listed) is None


def test_other_cores_compile_while_a_first_run_interprets(listed, monkeypatch, tmp_path):
    workers = ahead.Workers()
    monkeypatch.setattr(ahead, "workers", lambda: workers)
    monkeypatch.setattr(kernels, "mode", kernels._Mode())
    monkeypatch.setattr(kernels, "_mark_of_use", lambda: tmp_path / "absent")
    kernels.expect(2 * kernels.LOAD_SECONDS)
    with workers._changed:
        assert workers._changed.wait_for(lambda: listed[0].line in workers._finished, 300)
    assert cache.fetch(listed[1]) and not kernels.mode.compiled
    kernels.expect(2 * kernels.FIRST_COMPILE_SECONDS)
    assert kernels.mode.compiled and not workers._free_cores


STOPPED_WITH_THE_LOCK = """
import atexit, threading
from arsearch.compute import ahead, kernels

def hold():
    thread = threading.Thread(target=ahead.workers()._changed.acquire, daemon=True)
    thread.start()
    thread.join()

atexit.register(hold)  # So it runs last, as a thread does that Python stops at exit.
kernels.expect(2 * kernels.LOAD_SECONDS)
assert kernels.mode.ahead
"""


def test_a_first_run_ends_even_if_a_compiling_thread_is_stopped_with_its_lock(tmp_path):
    environment = os.environ | {"ARSEARCH_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", STOPPED_WITH_THE_LOCK], env=environment, check=True, timeout=120)


def test_workers_begin_with_the_kernels_that_are_foreseen(monkeypatch):
    monkeypatch.setattr(ahead, "cores", lambda: 1)  # So none starts.
    with (workers := ahead.Workers()).beside(SEARCHING):
        names = [Recipe.parse(line).function.__name__ for line in workers._queue]
    assert names[:2] == ["_plan", "_rank"] and names.index("_locate") < names.index("_describe")
