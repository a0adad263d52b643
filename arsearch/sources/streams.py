"""Open a source as bytes or text: decompressed, decoded, within limits, and with faults that name it."""

import gzip
import io
import logging
import lzma
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from arsearch.errors import InputError
from arsearch.sources.encodings import detect_encoding

# What is parsed in one piece: a line, a JSON or XML file, the XML of a workbook or Word file.
MAX_PIECE_SIZE = 500_000_000
# A compressed file may expand to the larger of these. Arabic text expands about fivefold.
MAX_EXPANSION_RATIO = 200
MIN_EXPANSION_LIMIT = 100_000_000

_BUFFER_BYTES = 1 << 16
_COMPRESSIONS = {b"\x1f\x8b": gzip, b"\xfd7zXZ\0": lzma, b"\x28\xb5\x2f\xfd": zstd}  # By a file's first bytes.


@dataclass
class Source:
    """A file that can be read any number of times. Messages call it `label`."""

    path: Path
    label: str
    named_encoding: str | None = None
    # A member of the archive at `path`, unpacked.
    content: bytes | None = None

    def fault(self, cause: object, line: int | None = None) -> InputError:
        place = self.label if line is None else f"{self.label}:{line}"
        message = f"{place}: {cause}"
        # File names and quoted content must not break the line or drive the terminal.
        return InputError("".join(char if char.isprintable() else ascii(char)[1:-1] for char in message))

    def note(self, remark: str, line: int | None = None) -> None:
        """Tell the user of a part that was left out, though the file is sound."""
        logging.getLogger("arsearch.sources").warning("%s", self.fault(remark, line))

    def check_expansion(self, size: int) -> None:
        if size > MIN_EXPANSION_LIMIT and size > MAX_EXPANSION_RATIO * self.path.stat().st_size:
            raise self.fault(f"it expands to over {MAX_EXPANSION_RATIO} times its size, which is the limit")

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Name the file in whatever a format's library raises: on damaged input, that can be anything."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise self.fault(f"not a readable {kind}: {error!s:.200}") from None

    def open_raw(self) -> io.BufferedReader[Any]:
        """The bytes as they are stored, for formats that seek."""
        raw: Any = io.FileIO(self.path) if self.content is None else io.BytesIO(self.content)
        return io.BufferedReader(raw, _BUFFER_BYTES)

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedReader[Any]]:
        with self.open_raw() as stream:
            opening = stream.peek()
            codec = next((own for magic, own in _COMPRESSIONS.items() if opening.startswith(magic)), None)
            if codec is None:
                yield stream
                return
            with codec.open(stream) as expanded:
                yield io.BufferedReader(_Expansion(expanded, self), _BUFFER_BYTES)

    @cached_property
    def encoding(self) -> str:
        with self.open_bytes() as stream:
            encoding = self.named_encoding or detect_encoding(stream)
        if encoding is None:
            raise self.fault("not text in UTF-8, UTF-16, Windows-1256 or ISO-8859-6; name another with --encoding")
        return encoding

    @contextmanager
    def open_text(self, errors: str = "strict") -> Iterator[IO[str]]:
        """Decoded text without its byte-order mark, in which every line ends with a line feed."""
        with self.open_bytes() as stream, io.TextIOWrapper(stream, self.encoding, errors) as text:
            yield text

    def lines(self) -> Iterator[str]:
        with self.open_text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_PIECE_SIZE), ""), 1):
                if len(line) == MAX_PIECE_SIZE:
                    raise self.fault(f"the line is over the limit of {MAX_PIECE_SIZE:,} characters", number)
                # Files that were joined end to end have a mark at each seam.
                yield line.removeprefix("\ufeff")

    def text(self, limit: int = MAX_PIECE_SIZE) -> str:
        pieces, length = [], 0
        with self.open_text() as text:
            while piece := text.read(_BUFFER_BYTES):
                pieces.append(piece)
                length += len(piece)
                if length > limit:
                    raise self.fault(f"it is over the limit of {limit:,} characters")
        return "".join(pieces)

    def first_undecodable_line(self) -> int | None:
        with self.open_text("replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), None)


class _Expansion(io.RawIOBase):
    """A decompressor's output, cut off at the source's limit."""

    def __init__(self, stream: io.BufferedIOBase, source: Source) -> None:
        self._stream = stream
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._source.check_expansion(self._stream.tell())
        return count


@contextmanager
def open_source(path: Path | None, encoding: str | None = None) -> Iterator[Source]:
    """Give a file, or standard input for None, and turn any failure to read it into an `InputError`."""
    with ExitStack() as stack:
        source = Source(path or Path(), str(path or "standard input"), encoding)
        try:
            if path is None:
                source.path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "stdin"
                with source.path.open("wb") as copy:
                    shutil.copyfileobj(sys.stdin.buffer, copy)
            try:
                yield source
            except UnicodeDecodeError:
                name = source.encoding.removesuffix("-sig")
                cause = f"these bytes are not {name}; mend the file, or name its true encoding with --encoding"
                raise source.fault(cause, source.first_undecodable_line()) from None
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
            raise source.fault(f"damaged compressed data: {error}") from None
        except OSError as error:
            raise source.fault((error.strerror or str(error)).lower()) from None


def read_text(path: str | Path | None) -> str:
    """The whole of a text file in any supported encoding and compression. None is standard input."""
    with open_source(None if path is None else Path(path)) as source:
        return source.text()
