"""Zip archives of XML, which Word, Excel, OpenDocument and EPUB files all are."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from arsearch.sources.streams import MAX_PIECE_SIZE, Source

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"


class Link(NamedTuple):
    """An Office part's relationship. `kind` is the last word of its type, which Strict OOXML shares."""

    kind: str
    member: str


class Archive:
    """An archive's members, by names in any letter case."""

    def __init__(self, source: Source, members: zipfile.ZipFile) -> None:
        self.source = source
        self._zip = members
        self._members = {member.filename.replace("\\", "/").lower(): member for member in members.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def __iter__(self) -> Iterator[str]:
        return (member.filename for member in self._members.values())

    def read(self, name: str) -> bytes:
        if name not in self:
            raise self.source.fault(f"its part {name} is missing")
        return self._zip.read(self._members[name.lower()])

    def part(self, name: str) -> Source:
        """A member as a source of its own."""
        return replace(self.source, label=f"{self.source.label}: {name}", named_encoding=None, content=self.read(name))

    def xml(self, name: str) -> Any:
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name), parser)

    def links(self, name: str) -> dict[str, Link]:
        """An Office part's relationships to other members, by id. The archive's own are those of ""."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            link.get("Id"): Link(link.get("Type", "").rpartition("/")[2], resolve(name, link.get("Target", "")))
            for link in (self.xml(listing) if listing in self else ())
            if link.get("TargetMode") != "External"
        }

    def linked(self, name: str, *kinds: str) -> list[str]:
        """The members of these kinds that a part links to."""
        members = (link.member for link in self.links(name).values() if link.kind in kinds)
        return [member for member in dict.fromkeys(members) if member in self]

    def main_part(self) -> str:
        for name in self.linked("", "officeDocument"):
            return name
        raise self.source.fault("it is a zip archive, but not the kind of file that its suffix names")


@contextmanager
def open_archive(source: Source, kind: str) -> Iterator[Archive]:
    """Refuse what would not fit in memory, before any of it is unpacked."""
    with source.open_raw() as stream:
        if stream.read(len(_OLE_MAGIC)) == _OLE_MAGIC:
            raise source.fault("it is encrypted or in an old Office format; save it again without a password")
        with source.parsing(kind), zipfile.ZipFile(stream) as members:
            size = sum(member.file_size for member in members.infolist())
            source.check_expansion(size)
            if size > MAX_PIECE_SIZE:
                raise source.fault(f"unpacked, it is over the limit of {MAX_PIECE_SIZE:,} bytes")
            yield Archive(source, members)


def resolve(member: str, address: str) -> str:
    """The member that an address inside `member` points to."""
    path = posixpath.join("/", posixpath.dirname(member), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def local_name(name: object) -> str:
    """An element's or attribute's name without its namespace."""
    return name.rpartition("}")[2] if isinstance(name, str) else ""


def attribute(element: Any, name: str) -> str:
    """An attribute in whatever namespace; "" if it or the element is missing."""
    values = () if element is None else element.attrib.items()
    return next((value for key, value in values if local_name(key) == name), "")
