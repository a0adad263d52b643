"""Name the encoding of a stream of bytes."""

import codecs
import re
from typing import IO

from arsearch.errors import InputError

_SAMPLE_BYTES = 1 << 16
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1256", "iso8859_6"]
# Markup and padding would drown the evidence. Two bytes go at a time, to keep UTF-16 aligned.
_NO_EVIDENCE = re.compile(rb"(?:[\t-\r -~]{2}|\0{4})+")
# Windows-1256's own marks, and its accents in a French word, would pass for noise.
_MARK_OR_ACCENT = re.compile(
    rb"[\x9d\x9e\xa0\xfd\xfe]|(?<=[A-Za-z])[\xe0-\xfc]|[\xe0-\xfc](?=[A-Za-z])|(?<= )\xe0(?= )"
)

UTF_8 = "utf-8-sig"


def codec_name(name: str) -> str:
    """Python's own name for an encoding that a user names."""
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise InputError(f"{name!r} is not an encoding; some are utf-8, windows-1256, iso-8859-6 and cp720") from None
    codec = codecs.lookup(name).name
    return UTF_8 if codec == "utf-8" else codec


def detect_encoding(stream: IO[bytes]) -> str | None:
    """A codec's name, or None for bytes that are not text. An ASCII opening, however long, is passed over."""
    while (sample := stream.read(_SAMPLE_BYTES)) and _is_ascii(sample):
        pass
    sample += stream.read(_SAMPLE_BYTES)
    if not sample or _is_mostly_utf_8(sample):
        return UTF_8

    from charset_normalizer import from_bytes

    # The sample must not end between the halves of a surrogate pair.
    sample += stream.read(2) if any(0xD8 <= byte <= 0xDB for byte in sample[-2:]) else b""
    evidence = sample[:4] + _NO_EVIDENCE.sub(b"  ", _MARK_OR_ACCENT.sub(b" ", sample[4:]))
    # The default threshold takes some fully vowelled texts for noise.
    match = from_bytes(evidence, cp_isolation=_ENCODINGS, threshold=0.5).best()
    return None if match is None else match.encoding


def _is_ascii(sample: bytes) -> bool:
    """UTF-16 can be made of ASCII bytes too, but then every other one is 0, or 6 in Arabic."""
    filled = sample.rstrip(b"\0")
    return sample.isascii() and 4 * (filled.count(0) + filled.count(6)) <= len(filled)


def _is_mostly_utf_8(sample: bytes) -> bool:
    """Damaged UTF-8 must be refused as such: Windows-1256 would decode it, to nonsense."""
    text = sample.decode("utf-8", "ignore")
    invalid_bytes = len(sample) - len(text.encode())
    return invalid_bytes < len(text) - len(text.encode("ascii", "ignore"))
