"""Cut a long document into passages that know their parent."""

import re
from collections.abc import Iterator

from arsearch.documents import SENTENCE_ENDS, Document

_WORD = re.compile(r"\S+\s*")
# A stop may be followed by closing quotes; one inside a word, as in 3.5, ends nothing.
_SENTENCE_END = re.compile(rf"[{re.escape(SENTENCE_ENDS)}][\"'»”’)\]\u200e\u200f]*\Z")


def cut_passages(document: Document, words: int) -> Iterator[Document]:
    """Passages of at most `words` words, whose texts join up to exactly the document's text."""
    added = ("parent", "passage")
    inherited = {f"source_{key}" if key in added else key: value for key, value in document.metadata.items()}
    start = 0
    for number, end in enumerate(_passage_ends(document.text, words), 1):
        metadata = {**inherited, "parent": document.id, "passage": number}
        yield Document(f"{document.id}#{number}", document.text[start:end], document.title, metadata)
        start = end


def _passage_ends(text: str, words: int) -> Iterator[int]:
    """Each passage takes all the whole sentences that fit. Only a longer sentence is cut between words."""
    in_passage = in_sentence = sentence_start = 0
    for word in _WORD.finditer(text):
        if in_passage == words:
            if in_sentence == words:
                in_sentence, sentence_start = 0, word.start()
            yield sentence_start
            in_passage = in_sentence
        in_passage += 1
        in_sentence += 1
        if "\n" in word[0] or _SENTENCE_END.search(word[0].rstrip()[-8:]):
            in_sentence, sentence_start = 0, word.end()
    yield len(text)
