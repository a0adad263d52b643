"""The failures that a caller can expect. Each message is one line that names the cause."""

import importlib
from types import ModuleType


class ArsearchError(Exception):
    """The base of every expected failure."""


class InputError(ArsearchError):
    """A document, file, query or argument cannot be used."""


class MissingIndexError(ArsearchError):
    """There is no index at the given path."""


class DamagedIndexError(ArsearchError):
    """An index's files are missing or are not as they were written."""


class IncompatibleIndexError(ArsearchError):
    """An index was written in a newer format, or by another analyser."""


class LockedIndexError(ArsearchError):
    """Another writer holds the index."""


class StorageError(ArsearchError):
    """The system refused a read or a write, as on a full disk."""


class ClusterError(ArsearchError):
    """A Dask cluster cannot do the job."""


class MissingExtraError(ArsearchError):
    """A feature needs an optional package that is not installed."""


def installer_of(extra: str) -> str:
    # pip cannot build gensim as it is released.
    command = "scripts/install-gensim" if extra == "word2vec" else f'pip install ".[{extra}]"'
    return f"{command} in a clone of arsearch"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional package, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(f"this needs {module.partition('.')[0]}: run {installer_of(extra)}") from error
