"""Library catalogues in MARC 21, binary or XML, as records with readable names."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from arsearch.sources.encodings import UTF_8
from arsearch.sources.fields import Record, Records, has_arabic, one_or_all
from arsearch.sources.streams import Source
from arsearch.sources.xml import stream_elements

_END_OF_RECORD = b"\x1d"
_BLOCK_BYTES = 1 << 20
_ESCAPE = b"\x1b"
# MARC-8 has high bytes only for accents, and writes Arabic in ASCII bytes after an escape.
_HIGH_WORD = re.compile(rb"[\x80-\xff]{4}")
# What pymarc takes to mean MARC-8.
_MARC_8 = "iso8859-1"
_SUBDIVISIONS = "vxyz"
# The punctuation that cataloguers put between subfields, and direction marks.
_LOOSE_ENDS = " \n/:;,=.،؛\u200e\u200f\u202a\u202b\u202c"
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


class _Field(NamedTuple):
    tag: str
    subfields: list[tuple[str, str]]


def read_marc(source: Source) -> Records:
    """The records of a binary file, numbered from 1."""
    for number, data in enumerate(_binary_records(source), 1):
        try:
            fields = _decoded(source, data).fields
        except Exception as error:
            cause = "name its encoding with --encoding" if isinstance(error, UnicodeError) else "it is damaged"
            raise source.fault(f"MARC record {number} cannot be read ({error!s:.100}); {cause}") from None
        control = {field.tag: field.data for field in fields if field.is_control_field()}
        yield number, _record(control, [_Field(field.tag, field.subfields) for field in fields])


def read_marc_xml(source: Source) -> Records:
    """The records of a MARCXML file, numbered from 1, in whatever envelope they stand."""
    elements = (one for one in stream_elements(source, "{*}record") if one.find("{*}datafield") is not None)
    for number, element in enumerate(elements, 1):
        control = {field.get("tag"): field.text or "" for field in element.iterfind("{*}controlfield")}
        fields = [
            _Field(field.get("tag", ""), [(part.get("code", ""), "".join(part.itertext())) for part in field])
            for field in element.iterfind("{*}datafield")
        ]
        yield number, _record(control, fields)


def _binary_records(source: Source) -> Iterator[bytes]:
    """Some systems put a line break after each record, which pymarc's reader takes for damage."""
    rest = b""
    with source.open_bytes() as stream:
        while len(rest) < _BLOCK_BYTES and (block := stream.read(_BLOCK_BYTES)):
            *records, rest = (rest + block).split(_END_OF_RECORD)
            yield from (record.lstrip(b"\r\n \xef\xbb\xbf") + _END_OF_RECORD for record in records)
    if rest.strip(b"\r\n \0\x1a"):
        raise source.fault("it is cut short or is not MARC: its last record has no end")


def _decoded(source: Source, data: bytes) -> Any:
    """The leader says Unicode or MARC-8, but Arabic systems write UTF-8 and Windows-1256 under either."""
    import pymarc

    encoding = source.named_encoding or (source.encoding if _HIGH_WORD.search(data) and _ESCAPE not in data else None)
    if encoding is None:
        is_utf_8 = data[9:10] == b"a" or (_ESCAPE not in data and data.decode("utf-8", "ignore").encode() == data)
        encoding = UTF_8 if is_utf_8 else _MARC_8
    unmarked: Any = data[:9] + b" " + data[10:]
    return pymarc.Record(unmarked, file_encoding=encoding, hide_utf8_warnings=True)


def _record(control: dict[str, str], fields: list[_Field]) -> Record:
    named: dict[str, list[str]] = {}
    others: dict[str, list[str]] = {}
    for field, is_latin_twin in _with_true_tags(fields):
        unused = [(code, value) for code, value in field.subfields if not code.isdigit()]
        for name, codes in _named_fields().get(field.tag, ()):
            if value := _joined(field.tag, [part for part in unused if part[0] in codes]):
                named.setdefault(f"{name}_latin" if is_latin_twin else name, []).append(value)
            unused = [part for part in unused if part[0] not in codes]
        if value := _joined(field.tag, unused):
            others.setdefault(field.tag, []).append(value)
    record: Record = {"_id": control.get("001", "").strip()}
    record |= {name: one_or_all([*dict.fromkeys(values)]) for name, values in named.items()}
    fixed = control.get("008", "")
    if year := _YEAR.fullmatch(fixed[7:11]) or _YEAR.search(" ".join(named.get("published", ()))):
        record["year"] = int(year[0])
    if fixed[35:38].isalpha():
        record["language"] = fixed[35:38]
    if others:
        record["marc"] = {tag: one_or_all([*dict.fromkeys(values)]) for tag, values in others.items()}
    return record


def _with_true_tags(fields: list[_Field]) -> Iterator[tuple[_Field, bool]]:
    """Each field, and whether it only repeats an Arabic one in Latin letters.

    An 880 field stands for another in a second script. Subfield 6 of both has the other's tag and a shared number.
    """
    linked = []
    for field in fields:
        link = next((value.strip(_LOOSE_ENDS) for code, value in field.subfields if code == "6"), "")
        tag = link[:3] if field.tag == "880" and link else field.tag
        is_arabic = any(has_arabic(value) for _, value in field.subfields)
        linked.append((field._replace(tag=tag), (tag, link[4:6]), is_arabic))
    arabic = {pair for _, pair, is_arabic in linked if is_arabic and pair[1] not in ("", "00")}
    return ((field, pair in arabic and not is_arabic) for field, pair, is_arabic in linked)


def _joined(tag: str, subfields: list[tuple[str, str]]) -> str:
    text = ""
    for code, value in subfields:
        is_subdivision = tag.startswith("6") and code in _SUBDIVISIONS
        text = f"{text.rstrip(_LOOSE_ENDS)} -- {value}" if text and is_subdivision else f"{text} {value}"
    return unicodedata.normalize("NFC", " ".join(text.split())).strip(_LOOSE_ENDS)


@cache
def _named_fields() -> dict[str, list[tuple[str, str]]]:
    """For each tag, the names that it fills and their subfields."""
    import tomllib

    names: dict[str, list[tuple[str, str]]] = {}
    for name, rule in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        for tag in rule["tags"].split():
            names.setdefault(tag, []).append((name, rule["subfields"]))
    return names
