"""The lexicon: every inflected host word, compiled once from its packages and then memory-mapped."""

import contextlib
import functools
import io
import unicodedata
from pathlib import Path

from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.compute import cache
from arsearch.compute.arrayfile import ArrayFile, write_arrays
from arsearch.compute.kernels import collector_paused, compiling_beside

_PACKAGE = Path(__file__).parents[2]
# All that goes into the lexicon. A test holds this to what its compiler imports.
SOURCES = (
    "analysis/lexicon/*.py",
    "analysis/data/*.txt",
    "analysis/alphabet.py",
    "analysis/grammar.py",
    "analysis/pieces.py",
    "analysis/spelling.py",
    "analysis/stemmer.py",
    "compute/arrayfile.py",
    "compute/strings.py",
)


def lexicon_entry() -> Path:
    """Return the lexicon's place in the cache."""
    version = cache.digest(path for pattern in SOURCES for path in _PACKAGE.glob(pattern))
    return cache.cache_folder() / f"lexicon-{unicodedata.unidata_version}-{version}"


@functools.cache
def load_lexicon() -> Lexicon:
    """Open the cached lexicon, compiling it first if it is missing or damaged."""
    entry = lexicon_entry()
    with contextlib.suppress(OSError, ValueError):
        if cache.is_sound(entry, (file := ArrayFile(entry)).bytes):
            return file.load("lexicon", Lexicon)
    with compiling_beside(), collector_paused():
        from arsearch.analysis.lexicon.compiler import compile_lexicon

        lexicon = compile_lexicon()
    write_arrays(contents := io.BytesIO(), {"lexicon": lexicon})
    cache.store(entry, contents.getbuffer())
    return lexicon
