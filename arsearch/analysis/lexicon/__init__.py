"""The lexicon: every inflected host word, compiled once from its packages and then memory-mapped."""

import contextlib
import functools
import os
import unicodedata
from pathlib import Path

from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.compute.arrayfile import ArrayFile, write_arrays
from arsearch.compute.cache import cache_folder, digest
from arsearch.compute.kernels import collector_paused, mode

_ANALYSIS = Path(__file__).parent.parent


@functools.cache
def load_lexicon() -> Lexicon:
    """Open the cached lexicon, compiling it first if need be."""
    sources = [*_ANALYSIS.glob("lexicon/*.py"), *_ANALYSIS.glob("data/*.txt")]
    version = digest([*sources, *(_ANALYSIS / f"{name}.py" for name in ("alphabet", "grammar", "stemmer"))])
    path = cache_folder() / f"lexicon-{unicodedata.unidata_version}-{version}"
    with contextlib.suppress(OSError, ValueError):
        return ArrayFile(path).load("lexicon", Lexicon)
    from arsearch.analysis.lexicon.compiler import compile_lexicon

    with mode.announce(), collector_paused():
        lexicon = compile_lexicon()
    # Without a writable cache, each process compiles its own.
    with contextlib.suppress(OSError):
        _save(lexicon, path)
    return lexicon


def _save(lexicon: Lexicon, path: Path) -> None:
    import tempfile

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        pending = Path(scratch, path.name)
        with pending.open("wb") as file:
            write_arrays(file, {"lexicon": lexicon})
            file.flush()
            os.fsync(file.fileno())
        pending.replace(path)
