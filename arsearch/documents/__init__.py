"""The document: what sources yield, an index stores and `export` writes back."""

from arsearch.documents.model import MAX_DOCUMENT_CHARACTERS, SENTENCE_ENDS, Document, as_id, as_record
from arsearch.documents.names import fold_name, role_of
from arsearch.documents.records import DocumentLike, as_document, as_documents
from arsearch.documents.values import MAX_NESTING, decode_json, encode_json

__all__ = [
    "MAX_DOCUMENT_CHARACTERS",
    "MAX_NESTING",
    "SENTENCE_ENDS",
    "Document",
    "DocumentLike",
    "as_document",
    "as_documents",
    "as_id",
    "as_record",
    "decode_json",
    "encode_json",
    "fold_name",
    "role_of",
]
