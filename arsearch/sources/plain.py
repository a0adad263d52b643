"""Plain text and Markdown: a file is one document."""

import re

from arsearch.documents import MAX_DOCUMENT_CHARACTERS
from arsearch.sources.streams import Source

_FRONT_MATTER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_OPENING_HEADING = re.compile(r"\s*+(?:#{1,6}[ \t](.*)|(.+)\n={3,}$)", re.MULTILINE)


def read_plain(source: Source) -> tuple[str, str]:
    """The title, which plain text lacks, and the text."""
    return "", source.text(MAX_DOCUMENT_CHARACTERS).strip()


def read_markdown(source: Source) -> tuple[str, str]:
    """The title, from the front matter or an opening heading, and the text as written."""
    _, text = read_plain(source)
    front_matter = _FRONT_MATTER.match(text)
    if front_matter and (title := _FRONT_MATTER_TITLE.search(front_matter[1])):
        return title[1].strip(" \"'"), text
    start = front_matter.end() if front_matter else 0
    if heading := _OPENING_HEADING.match(text, start):
        return (heading[1] or heading[2] or "").strip(" \t#"), (text[:start] + text[heading.end() :]).strip()
    return "", text
