"""Name the encoding of a stream of bytes."""

import codecs
import re
from typing import IO

from arsearch.errors import InputError

_SAMPLE_BYTES = 1 << 16
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ARABIC_ENCODINGS = ["cp1256", "iso8859_6"]
# In UTF-16, every other byte of Latin or Arabic text is 0 or 6.
_WIDE_OPENING = re.compile(rb"\xff\xfe|\xfe\xff|.{0,200}?(?:[\0\6][^\0]){4}", re.DOTALL)
_CONTROL_BYTES = bytes(range(1, 8))
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
# Without the lone é of a French name, or Windows-1256's invisible marks, which would pass for noise.
_ARABIC_WORD = re.compile(rb"[^\0-\x7f\x9d\x9e\xa0\xfd\xfe]{2,}")

UTF_8 = "utf-8-sig"


def codec_name(name: str) -> str:
    """Python's own name for an encoding that a user names."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{name!r} is not an encoding; some are utf-8, windows-1256, iso-8859-6 and cp720") from None
    codec = codecs.lookup(name).name
    return UTF_8 if codec == "utf-8" else codec


def detect_encoding(stream: IO[bytes]) -> str | None:
    """A codec's name, or None for bytes that are not text. An ASCII opening, however long, is passed over."""
    sample = stream.read(_SAMPLE_BYTES)
    candidates = _WIDE_ENCODINGS
    if _WIDE_OPENING.match(sample):
        # The sample must not end between the halves of a surrogate pair.
        sample += stream.read(2) if any(0xD8 <= byte <= 0xDB for byte in sample[-2:]) else b""
    else:
        while sample and sample.isascii():
            sample = stream.read(_SAMPLE_BYTES)
        sample += stream.read(_SAMPLE_BYTES)
        if _is_mostly_utf_8(sample):
            return UTF_8
        if len(sample.translate(None, _CONTROL_BYTES)) < 0.99 * len(sample):
            return None
        # Markup and numbers read alike in both candidates, and would drown the evidence.
        sample = b" ".join(_ARABIC_WORD.findall(sample) or _NON_ASCII_RUN.findall(sample))
        candidates = _ARABIC_ENCODINGS

    from charset_normalizer import from_bytes

    # The default threshold takes some fully vowelled texts for noise.
    match = from_bytes(sample, cp_isolation=candidates, threshold=0.5).best()
    return None if match is None else match.encoding


def _is_mostly_utf_8(sample: bytes) -> bool:
    """Damaged UTF-8 must be reported as such: Windows-1256 would decode it, to nonsense."""
    text = sample.decode("utf-8", "ignore")
    invalid_bytes = len(sample) - len(text.encode())
    return invalid_bytes <= len(text) - len(text.encode("ascii", "ignore"))
