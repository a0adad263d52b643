"""What a page and the forms in it draw, within limits. The library has none, and passes over damage."""

import zlib
from collections.abc import Iterable, Iterator

from playa.content import ContentObject, ImageObject, TextObject, XObjectObject
from playa.page import Page
from playa.pdftypes import KWD, LITERALS_FLATE_DECODE, ContentStream

# The instructions of one page, counting a form each time that it is drawn. A detailed map has a fifth of this.
MAX_PAGE_BYTES = 100_000_000
_BYTES_PER_FORM = 500
_MAX_NESTING = 30

_KINDS = (TextObject, ImageObject, XObjectObject)
# Colours and paths are skipped.
_OPERATORS = frozenset(map(KWD, b"q Q cm gs Do EI BMC BDC EMC BT ET Tc Td TD Tf Tj TJ TL Tm Ts Tw Tz T* ' \"".split()))


class PageTooLargeError(Exception):
    """The page is past a limit, which the message states."""


class Contents:
    """The text and images of a page. Once they are read, `size` is the bytes of instructions that drew them."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.size = 0

    def __iter__(self) -> Iterator[ContentObject]:
        for stream in self._page.streams:
            self._count(stream)
        return self._flattened(self._page.interp(_KINDS, _OPERATORS), ())

    def _flattened(self, items: Iterable[ContentObject], forms: tuple[int | None, ...]) -> Iterator[ContentObject]:
        for item in items:
            if not isinstance(item, XObjectObject):
                yield item
            elif item.stream.objid not in forms and len(forms) < _MAX_NESTING:
                self.size += _BYTES_PER_FORM
                self._count(item.stream)
                yield from self._flattened(item.interp(_KINDS, _OPERATORS), (*forms, item.stream.objid))

    def _count(self, stream: ContentStream) -> None:
        data = stream.rawdata
        if stream.decipher:
            data = stream.decipher(stream.objid or 0, stream.genno or 0, data, stream.attrs)
        for kind in stream.filters:
            if kind not in LITERALS_FLATE_DECODE:
                break
            # Without its header, so that a wrong checksum, which viewers allow, is no fault.
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data[2:], MAX_PAGE_BYTES + 1)
        self.size += len(data)
        if self.size > MAX_PAGE_BYTES:
            raise PageTooLargeError(f"{MAX_PAGE_BYTES:,} bytes of drawing")
