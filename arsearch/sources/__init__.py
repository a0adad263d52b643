"""Files and folders in, documents out. A format's library is imported when a file first needs it."""

from arsearch.sources.fields import ReadOptions
from arsearch.sources.files import INDEX_MARKER, Listing, SourceFile, find_files
from arsearch.sources.reader import read_documents, read_records, split_file
from arsearch.sources.streams import read_text

__all__ = [
    "INDEX_MARKER",
    "Listing",
    "ReadOptions",
    "SourceFile",
    "find_files",
    "read_documents",
    "read_records",
    "read_text",
    "split_file",
]
