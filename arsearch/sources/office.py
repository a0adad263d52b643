"""Word and OpenDocument text files. Only the parts with text are opened, so a broken picture does no harm."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from arsearch.sources.archives import Archive, Link, attribute, local_name, open_archive
from arsearch.sources.fields import has_arabic
from arsearch.sources.html import read_html, tidy_lines
from arsearch.sources.streams import Source

_WORD_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# The second copy of a text box, tracked changes that take text away, and paragraph settings.
_WORD_UNSEEN = frozenset({"Fallback", "del", "moveFrom", "pPr"})
_WORD_MARGINS = ("footnotes", "endnotes", "header", "footer", "diagramData")
_TITLE_STYLES = ("title", "heading 1")
_PRIVATE_USE = range(0xD800, 0xF900)

_ODT_BREAKS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": " ", "s": " ", "frame": "\n"}
_ODT_UNSEEN = frozenset({"tracked-changes", "annotation", "note", "binary-data", "forms"})
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


def stated_title(title: str | None, text: str) -> str:
    """A title from a file's properties, unless it is a program's default, such as "Document1"."""
    title = " ".join((title or "").split())
    return title if has_arabic(title) or title in text else ""


def _titled(texts: list[str], heading: str, stated: str | None) -> tuple[str, str]:
    """An opening heading is the title, and leaves the text. A header that several sections have counts once."""
    text = "\n".join(filter(None, dict.fromkeys(texts)))
    return (heading, text.removeprefix(heading).lstrip()) if heading else (stated_title(stated, text), text)


def read_word(source: Source) -> tuple[str, str]:
    """The title, and the text of the body, tables, text boxes, embedded files, notes, headers and footers."""
    with open_archive(source, "Word file") as archive:
        main = archive.main_part()
        body = archive.xml(main).find("{*}body")
        if body is None:
            raise source.fault("it is an Office file, but not a Word document")
        parts = [(main, body), *((name, archive.xml(name)) for name in archive.linked(main, *_WORD_MARGINS))]
        texts = ["".join(_word_text(root, archive, archive.links(name))).strip() for name, root in parts]
        stated = (archive.xml(name).findtext("{*}title") for name in archive.linked("", "core-properties"))
        return _titled(texts, _word_heading(archive, main, body), next(stated, None))


def _word_heading(archive: Archive, main: str, body: Any) -> str:
    """The first paragraph with text, if it has a title's style."""
    for paragraph in body.iterfind("{*}p"):
        if text := "".join(_word_text(paragraph, archive, {})).strip():
            used = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
            # A style's id is in the language of the program, and its name always in English.
            styles = (style for name in archive.linked(main, "styles") for style in archive.xml(name))
            style = next((one for one in styles if attribute(one, "styleId") == used), None) if used else None
            is_title = style is not None and attribute(style.find("{*}name"), "val").lower() in _TITLE_STYLES
            return text if is_title else ""
    return ""


def _word_text(element: Any, archive: Archive, links: dict[str, Link]) -> Iterator[str]:
    for child in element:
        name = local_name(child.tag)
        if name in _WORD_UNSEEN:
            continue
        if name == "t":
            yield child.text or ""
        elif name == "sym":
            # A symbol font draws a whole phrase, such as a blessing, under a private code.
            code = int(attribute(child, "char") or "F000", 16)
            yield " " if code in _PRIVATE_USE else f" {chr(code)} "
        elif name == "altChunk" and (link := links.pop(attribute(child, "id"), None)):
            yield f"{_embedded_text(archive, link.member)}\n"
        elif name == "txbxContent":
            yield "\n"
        yield from _word_text(child, archive, links)
        yield _WORD_BREAKS.get(name, "")


def _embedded_text(archive: Archive, member: str) -> str:
    """Programs that write Word files often put a whole web page or another file in, for Word to convert."""
    part, suffix = archive.part(member), member.rpartition(".")[2].lower()
    content = part.content or b""
    if content.startswith(b"PK") and archive.source.content is None:
        return "\n".join(filter(None, read_word(part)))
    if content.startswith((b"PK", b"{\\rtf")):
        raise part.fault("this embedded file cannot be read; open the document in Word and save it again")
    if suffix in ("mht", "mhtml"):
        from email import message_from_bytes

        pages = (one for one in message_from_bytes(content).walk() if one.get_content_type() == "text/html")
        bodies = (page.get_payload(decode=True) for page in pages)
        return "\n".join(read_html(replace(part, content=body))[1] for body in bodies if isinstance(body, bytes))
    return part.text().strip() if suffix == "txt" else read_html(part)[1]


def read_odt(source: Source) -> tuple[str, str]:
    """The title, and the text of the body, tables, frames, notes, headers and footers."""
    with open_archive(source, "OpenDocument file") as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise source.fault("it is encrypted; save it again without a password")
        content = archive.xml("content.xml")
        body = content.find("{*}body")
        # A note is kept where it is cited, in the middle of a sentence.
        parts = [body, *body.iter("{*}note-body")]
        if "styles.xml" in archive:
            parts += archive.xml("styles.xml").iterfind("{*}master-styles/*/*")
        stated = archive.xml("meta.xml").findtext("*/{*}title") if "meta.xml" in archive else None
        return _titled([_odt_text(part) for part in parts], _odt_heading(content, body), stated)


def _odt_heading(content: Any, body: Any) -> str:
    for paragraph in body.iterfind("{*}text/*"):
        if text := _odt_text(paragraph):
            used = attribute(paragraph, "style-name")
            styles = content.iterfind("{*}automatic-styles/*")
            parents = [attribute(one, "parent-style-name") for one in styles if attribute(one, "name") == used]
            return text if attribute(paragraph, "outline-level") == "1" or "Title" in (used, *parents) else ""
    return ""


def _odt_text(element: Any) -> str:
    return tidy_lines("".join(_odt_pieces(element)))


def _odt_pieces(element: Any) -> Iterator[str]:
    if (name := local_name(element.tag)) in _ODT_UNSEEN:
        return
    yield _ODT_BREAKS.get(name, "") + _WHITE_SPACE.sub(" ", element.text or "")
    for child in element:
        yield from _odt_pieces(child)
        yield _WHITE_SPACE.sub(" ", child.tail or "")
    yield _ODT_BREAKS.get(name, "")
