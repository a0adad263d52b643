"""Topics and judgments that Python gives, as the records that a file would."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from arsearch.errors import InputError
from arsearch.sources.fields import Record

type Records = Iterator[tuple[int, Record]]


class Origin(Protocol):
    """A file or an argument, which a message can point into."""

    def fault(self, cause: object, line: int | None = None) -> InputError: ...


class Argument(NamedTuple):
    name: str

    def fault(self, cause: object, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', item {line}'}: {cause}")


def topic_records(origin: Origin, topics: Any) -> Records:
    if _is_keyed(topics):
        topics = [{**t, "id": key} if isinstance(t, Mapping) else (key, t) for key, t in topics.items()]
    return _records(origin, topics, [("text",), ("id", "text")])


def judgment_records(origin: Origin, judgments: Any) -> Records:
    if _is_keyed(judgments):
        judgments = [(query, *pair) for query, own in judgments.items() for pair in _graded(own)]
    return _records(origin, judgments, [("qid", "docno", "grade"), ("qid", "iteration", "docno", "grade")])


def _graded(documents: Any) -> Iterable[tuple[Any, Any]]:
    """Documents without grades are relevant."""
    if _is_keyed(documents):
        return documents.items()
    return ((document, 1) for document in (documents if _is_several(documents) else [documents]))


def _is_keyed(value: object) -> bool:
    """Whether it is a mapping or a pandas Series."""
    return hasattr(value, "items") and not hasattr(value, "columns")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _records(origin: Origin, items: Any, layouts: Sequence[tuple[str, ...]]) -> Records:
    """Rows without names take those of the layout of their length."""
    if hasattr(items, "to_dicts"):  # Polars.
        items = items.to_dicts()
    elif hasattr(items, "reset_index"):  # pandas, whose named index is a column like any other.
        has_names = any(name is not None and name not in items.columns for name in items.index.names)
        table = items.reset_index(drop=not has_names)
        items = table.astype(object).where(table.notna(), None).to_dict("records")
    if not _is_several(items):
        raise origin.fault(f"expected a path, a mapping, a list or a DataFrame, not {type(items).__name__}")
    for number, item in enumerate(items, 1):
        if hasattr(item, "_asdict"):
            item = item._asdict()
        elif not isinstance(item, Mapping):
            cells = list(item) if _is_several(item) else [item]
            if not (names := next((layout for layout in layouts if len(layout) == len(cells)), None)):
                raise origin.fault(f"expected ({', '.join(layouts[-1])}), not {item!r:.100}", number)
            item = dict(zip(names, cells, strict=True))
        # NaN, which differs from itself, is a missing value.
        yield number, {str(key): None if isinstance(v, float) and v != v else v for key, v in item.items()}
