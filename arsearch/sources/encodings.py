"""Name the encoding of a stream of bytes."""

import codecs
import re
from typing import IO

_SAMPLE_BYTES = 1 << 16
_UNICODE_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ARABIC_ENCODINGS = ["cp1256", "iso8859_6"]
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")

UTF_8 = "utf-8-sig"


def detect_encoding(stream: IO[bytes]) -> str | None:
    """A codec's name, or None for bytes that are not text. An ASCII opening, however long, is passed over."""
    sample = stream.read(_SAMPLE_BYTES)
    is_wide = b"\0" in sample or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_wide:
        while sample and sample.isascii():
            sample = stream.read(_SAMPLE_BYTES)
        sample += stream.read(_SAMPLE_BYTES)
        if _is_mostly_utf_8(sample):
            return UTF_8
        # Markup and numbers read alike in every candidate, and would drown the evidence.
        sample = b" ".join(_NON_ASCII_RUN.findall(sample))

    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_UNICODE_ENCODINGS if is_wide else _ARABIC_ENCODINGS).best()
    if match is None:
        return None
    return UTF_8 if match.encoding == "utf_8" else match.encoding


def _is_mostly_utf_8(sample: bytes) -> bool:
    """Damaged UTF-8 must be reported as such: Windows-1256 would decode it, to nonsense."""
    text = sample.decode("utf-8", "ignore")
    invalid_bytes = len(sample) - len(text.encode())
    return invalid_bytes <= len(text) - len(text.encode("ascii", "ignore"))
