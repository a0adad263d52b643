"""Write small PDFs with an Arabic text layer."""

import io

import pypdf
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def names(**entries):
    values = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def stream_of(text):
    stream = DecodedStreamObject()
    stream.set_data(text.encode())
    return stream


def pdf(*pages, password=None):
    """Each page is a list of (x, y, text), whose glyphs are drawn from the left as in any PDF."""
    letters = {char for page in pages for _, _, text in page for char in text}
    codes = {char: f"{code:02x}" for code, char in enumerate(sorted(letters), 65)}
    pairs = "".join(f"<{code}> <{ord(char):04x}>\n" for char, code in codes.items())
    writer = pypdf.PdfWriter()
    table = writer._add_object(stream_of(f"{len(codes)} beginbfchar\n{pairs}endbfchar"))
    font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", ToUnicode=table)
    for runs in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = names(Font=names(F=font))
        shown = [(x, y, "".join(codes[char] for char in reversed(text))) for x, y, text in runs]
        content = "".join(f"BT /F 12 Tf 1 0 0 1 {x} {y} Tm <{glyphs}> Tj ET\n" for x, y, glyphs in shown)
        page[NameObject("/Contents")] = writer._add_object(stream_of(content))
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(output := io.BytesIO())
    return output.getvalue()
