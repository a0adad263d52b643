"""EPUB books: each file of the reading order is a chapter."""

from collections.abc import Iterator
from typing import Any

from arsearch.sources.archives import Archive, open_archive, resolve
from arsearch.sources.fields import Record, Section, has_arabic, one_or_all
from arsearch.sources.html import parse_page
from arsearch.sources.streams import Source

_FIELDS = {
    "title": "book",
    "creator": "author",
    "publisher": "publisher",
    "subject": "subject",
    "date": "date",
    "language": "language",
}


def read_chapters(source: Source) -> Iterator[Section]:
    """The chapters that have text. Each has its first heading as its title, and the book's fields."""
    with open_archive(source, "EPUB file") as archive:
        listing = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = archive.xml(listing)
        book, locked = _book_fields(package), _encrypted_members(archive)
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/*")}
        spine = (items[one.get("idref")] for one in package.iterfind("{*}spine/*"))
        members = {resolve(listing, item.get("href")): item for item in spine}
        for number, (member, item) in enumerate(members.items(), 1):
            if member in locked:
                raise source.fault("it is encrypted (DRM), so its text cannot be read")
            if item.get("media-type", "").startswith("image/"):
                continue
            page = parse_page(archive.part(member))
            if page.text:
                title = page.heading or page.title
                yield Section(number, f"chapter={number}", title, page.text, {**book, "chapter": number})


def _book_fields(package: Any) -> Record:
    """Where a name is given in a second script, the Arabic comes first."""
    others = {
        meta.get("refines"): meta.text
        for meta in package.iterfind("{*}metadata//{*}meta[@property='alternate-script']")
    }
    fields = {}
    for tag, name in _FIELDS.items():
        elements = package.iterfind(f"{{*}}metadata//{{*}}{tag}")
        texts = (text for one in elements for text in (one.text, others.get(f"#{one.get('id')}")))
        if values := [" ".join(text.split()) for text in texts if text and text.strip()]:
            fields[name] = one_or_all(sorted(values, key=has_arabic, reverse=True))
    return fields


def _encrypted_members(archive: Archive) -> set[str]:
    """Books without DRM list their fonts here too."""
    listing = "META-INF/encryption.xml"
    references = archive.xml(listing).iter("{*}CipherReference") if listing in archive else ()
    return {resolve("", reference.get("URI", "")) for reference in references}
