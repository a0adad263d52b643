"""Parquet tables, a batch of rows at a time."""

from typing import Any

from arsearch.documents.records import without_missing
from arsearch.errors import MissingExtraError, import_extra
from arsearch.sources.fields import Records
from arsearch.sources.streams import Source

_BATCH_ROWS = 1024


def read_parquet(source: Source) -> Records:
    """The rows, numbered from 1."""
    try:
        parquet = import_extra("pyarrow.parquet", "parquet")
    except MissingExtraError as error:
        raise source.fault(error) from None
    with source.parsing("Parquet file"), source.open_raw() as stream:
        table = parquet.ParquetFile(stream)
        names = table.schema_arrow.names
        if len(set(names)) < len(names):
            raise source.fault(f"two columns have one name, among {', '.join(names):.200}")
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        source.check_expansion(sum(group.total_byte_size for group in groups))
        binary = {column.name for column in table.schema_arrow if "binary" in str(column.type)}
        left_out: set[str] = set()
        rows = (row for batch in table.iter_batches(_BATCH_ROWS) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            for name in binary:
                try:
                    row[name] = _decoded(row[name])
                except UnicodeDecodeError:
                    left_out.add(name)
                    del row[name]
            yield number, without_missing(row)
    for name in sorted(left_out):
        source.note(f'the column "{name}" has binary data, such as pictures, which was not read')


def _decoded(value: Any) -> Any:
    """Some writers store text as bytes."""
    if isinstance(value, dict):
        return {key: _decoded(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_decoded, value))
    return value.decode() if isinstance(value, bytes) else value
