"""How a file's records become documents: the user's options, and ids for the records that have none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arsearch.documents import MAX_DOCUMENT_CHARACTERS, Document
from arsearch.documents.names import NONE_CHOSEN, Chosen, find_roles, spelling_of
from arsearch.documents.records import record_document
from arsearch.errors import InputError
from arsearch.sources.encodings import codec_name
from arsearch.sources.streams import Source

type Record = dict[str, Any]
# Each with its line or row number.
type Records = Iterable[tuple[int, Record]]

_ARABIC_LETTER = re.compile("[ء-ي]")
_WORDS = re.compile(r"[^\W\d\0-\x7f]|(?:\b[A-Za-z]++,? ){3}[A-Za-z]")


class Section(NamedTuple):
    """A page or chapter. Its id is the file's name, "#" and the `anchor`; a file that is not divided has none."""

    position: int
    anchor: str
    title: str
    text: str
    fields: Record


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How files become documents.

    The three fields name columns that are not recognised by themselves; several text fields are joined.
    `passages` is the most words in a passage. `prefix_ids` puts "name#" before the ids that records give
    themselves. `ocr` lets scanned pages be recognised. `encoding` is that of text files, where it is not detected.
    """

    id_field: str | None = None
    title_field: str | None = None
    text_field: str | Sequence[str] | None = None
    passages: int | None = None
    prefix_ids: bool = False
    ocr: bool = True
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.passages is not None and self.passages < 0:
            raise InputError(f"a passage must have at least one word, not {self.passages}")
        if self.encoding is not None:
            object.__setattr__(self, "encoding", codec_name(self.encoding))
        # Options that mean the same are equal, also when they come back from JSON.
        texts = self.chosen.texts
        object.__setattr__(self, "text_field", texts[0] if len(texts) == 1 else texts or None)

    @property
    def chosen(self) -> Chosen:
        texts = [self.text_field] if isinstance(self.text_field, str) else self.text_field or ()
        return Chosen(self.id_field or None, self.title_field or None, tuple(filter(None, texts)))


def to_documents(
    source: Source, records: Records, name: str, options: ReadOptions, is_whole: bool = True
) -> Iterator[tuple[int, Document]]:
    """The documents of the file `name`, or of a span of it."""
    chosen, prefix = options.chosen, f"{name}#" if options.prefix_ids else ""
    is_standard = chosen == NONE_CHOSEN and not prefix
    unseen = {*filter(None, (chosen.title, *chosen.texts))} if is_whole else set()
    record: Record = {}
    for line, record in records:
        # Large collections are nearly always just these three strings, which need no further checks.
        if is_standard and len(record) == 3:
            identifier, title, text = record.get("_id"), record.get("title"), record.get("text")
            if (
                type(identifier) is str
                and type(title) is str
                and type(text) is str
                and identifier.strip()
                and len(title) + len(text) <= MAX_DOCUMENT_CHARACTERS
            ):
                yield line, Document(identifier, text, title, {})
                continue
        if unseen:
            unseen = {wanted for wanted in unseen if not spelling_of(wanted, tuple(record))}
        if chosen.id and not find_roles(tuple(record), chosen).id:
            raise source.fault(_missing("id", chosen.id, record), line)
        try:
            document = record_document(record, chosen, f"{name}#{line}", prefix)
        except InputError as error:
            raise source.fault(error, line) from None
        yield line, document
    if record:
        _report_unseen(source, chosen, unseen, record)


def _report_unseen(source: Source, chosen: Chosen, unseen: set[str], last: Record) -> None:
    """Some records may lack a field; if all do, its name is mistyped, or is meant for another file."""
    if chosen.title in unseen:
        raise source.fault(_missing("title", chosen.title, last))
    for wanted in chosen.texts:
        if unseen.issuperset(chosen.texts):
            raise source.fault(_missing("text", wanted, last))
        if wanted in unseen:
            source.note(f'no record has the field "{wanted}"')


def _missing(role: str, wanted: str | None, names: Iterable[str]) -> str:
    return f'no field "{wanted}" among {", ".join(names):.200}; name one with --{role}-field'


def has_arabic(text: str) -> bool:
    return _ARABIC_LETTER.search(text) is not None


def is_content(text: str) -> bool:
    """Whether it has what a person wrote, and not just codes: a letter beyond ASCII, or four words in a row."""
    return _WORDS.search(text) is not None


def one_or_all(values: list[str]) -> str | list[str]:
    """A field that may repeat: its one value, or a list of them."""
    return values[0] if len(values) == 1 else values


def add_field(record: Record, name: str, value: object) -> Record:
    """Add a field to the record, under a name that it does not have yet."""
    number = 1
    while (free := name if number == 1 else f"{name} ({number})") in record:
        number = max(number, len(record)) + 1
    record[free] = value
    return record


def numbered(records: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """Records that share a line are numbered by position instead, so that their derived ids differ."""
    if len({line for line, _ in records}) == len(records):
        return records
    return [(position, record) for position, (_, record) in enumerate(records, 1)]
