"""The manifest: the one small file that says which segments make up an index."""

import functools
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from arsearch.analysis.lexicon import load_lexicon
from arsearch.analysis.model import WEIGHTS
from arsearch.errors import DamagedIndexError, IncompatibleIndexError, MissingIndexError, StorageError
from arsearch.indexing.storage import StoredFile, replace_file, sync_folder, was_committed, write_synced
from arsearch.indexing.synonyms import Synonyms
from arsearch.indexing.units import Settings
from arsearch.keyphrases.learned.ranking import COEFFICIENTS

MANIFEST = "manifest.json"
FORMAT = 2
# Raise this when a change to the code alters what is indexed. `tests/analysis/test_text.py` notices.
ANALYSER_VERSION = 3


@functools.cache
def analyser_fingerprint() -> str:
    """Identify everything that decides which units a text has: code, lexicon, Unicode tables and weights."""
    lexicon = load_lexicon()
    # Python brings its own version of Unicode, by which the lexicon classes and normalises characters.
    unicode = zlib.crc32(lexicon.expansions.data, zlib.crc32(lexicon.characters.data))
    weights = zlib.crc32(WEIGHTS.read_bytes() + orjson.dumps(orjson.loads(COEFFICIENTS.read_bytes())))
    return f"{ANALYSER_VERSION}-{lexicon.checksum.tobytes().hex()}-{unicode:08x}-{weights:08x}"


@dataclass(frozen=True)
class Manifest:
    settings: Settings
    analyser: str
    generation: int = 0
    segments: tuple[StoredFile, ...] = ()
    # For each segment that has any, the numbers of its deleted documents.
    deleted: dict[str, list[int]] = field(default_factory=dict)
    sources: StoredFile | None = None
    format: int = FORMAT  # Of its segments.
    synonyms: Synonyms = ()

    @property
    def file_names(self) -> set[str]:
        return {file.name for file in (*self.segments, self.sources) if file}

    def require_this_analyser(self, folder: Path) -> None:
        if self.format != FORMAT or self.analyser != analyser_fingerprint():
            cause = "was built by another version of the analyser" if self.format == FORMAT else "has an older format"
            raise IncompatibleIndexError(f"{folder} {cause}: run arsearch rebuild --index {folder}")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        return _parsed(folder, path.read_bytes())
    except FileNotFoundError, NotADirectoryError:
        if was_committed(folder):
            raise DamagedIndexError(f"{path} is missing: restore it from a backup, or index anew elsewhere") from None
        raise MissingIndexError(f"no index at {folder}: create one with arsearch index") from None
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedIndexError(f"{path} is damaged: restore it from a backup, or index anew") from error


@functools.lru_cache(1)  # A server looks for a new commit at every request, and deletions make a manifest long.
def _parsed(folder: Path, data: bytes) -> Manifest:
    stored = orjson.loads(data)
    if stored["format"] > FORMAT:
        raise IncompatibleIndexError(
            f"{folder} has the newer index format {stored['format']}, and this arsearch reads {FORMAT}: upgrade it"
        )
    commit = stored["commit"]
    if stored["checksum"] != zlib.crc32(orjson.dumps(commit)):
        raise ValueError
    settings = commit["settings"]
    return Manifest(
        Settings(
            tuple(settings["units"]),
            settings["tagger"],
            tuple(map(tuple, settings.get("fields", ()))),
            settings.get("embed", ""),
        ),
        commit["analyser"],
        commit["generation"],
        tuple(StoredFile(*file) for file in commit["segments"]),
        commit["deleted"],
        commit["sources"] and StoredFile(*commit["sources"]),
        stored["format"],
        tuple(map(tuple, commit.get("synonyms", ()))),
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Commit. The files that the manifest names are synced; the rename is the moment of change."""
    commit = orjson.dumps(manifest, default=list)
    stored = {"format": manifest.format, "checksum": zlib.crc32(commit), "commit": orjson.Fragment(commit)}
    pending = (folder / MANIFEST).with_suffix(".pending")
    sync_folder(folder)
    write_synced(pending, lambda file: file.write(orjson.dumps(stored)))
    replace_file(pending, folder / MANIFEST)
    sync_folder(folder)
