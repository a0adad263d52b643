"""The API's parameters, and their limits."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import HTTPException, Query
from pydantic import ValidationError, create_model
from starlette.datastructures import QueryParams

from arsearch.errors import InputError
from arsearch.index import Index
from arsearch.indexing.units import UNITS, VECTOR
from arsearch.retrieval.query.filters import typed_limits
from arsearch.retrieval.ranking.rankings import ALL, MODELS

MAX_K, MAX_OFFSET, MAX_QUERY_CHARACTERS, MAX_COMPLETIONS = 100, 10_000, 2000, 20
MAX_FILTERS, MAX_FACETS, MAX_FACET_VALUES, MAX_CONTEXT = 100, 20, 1000, 500
MAX_COLONS_IN_A_NAME = 3

Text = Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, description="The query, with any operators.")]
Count = Annotated[int, Query(ge=0, le=MAX_K, description="How many to return.")]
CompletionCount = Annotated[int, Query(ge=0, le=MAX_COMPLETIONS, description="How many to return.")]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many to pass over first.")]
# In the query string, because a path cannot carry every id: a browser rewrites `a/../b`.
Id = Annotated[str, Query(alias="id", description="The id of a document, or of a book that was cut into some.")]
Unit = Annotated[str, Query(description=f"{ALL}, or any of {', '.join((*UNITS, VECTOR))}, joined by commas.")]
Model = Annotated[str, Query(description=" or ".join(MODELS) + ".")]
Filters = Annotated[
    list[str] | None,
    Query(
        alias="filter",
        max_length=MAX_FILTERS,
        description="field:value, field:low..high, or field:=value for a value that looks like a range."
        " Repeat it for other fields, which must all hold, or for other values of one, of which any will do.",
    ),
]
Match = Annotated[Literal["any", "all"] | None, Query(description="The plain words that a hit needs.")]
Sort = Annotated[str | None, Query(description="A field to order by; -field for descending.")]
Group = Annotated[str | None, Query(description="Keep the first hit for each value of this field.")]
Facets = Annotated[list[str] | None, Query(max_length=MAX_FACETS, description="A field to count the matches by.")]
FacetSize = Annotated[int, Query(ge=0, le=MAX_FACET_VALUES, description="The most values of each facet.")]
Strict = Annotated[bool, Query(description="Correct no word.")]
Expand = Annotated[bool, Query(description="Take slower steps that rank better.")]
Rerank = Annotated[bool, Query(description="Have a model read the best hits, if the server was started so.")]
Related = Annotated[
    bool, Query(description="With match=all, go on past the last hit with those that share a root or some words.")
]
Explain = Annotated[bool, Query(description="Say what was looked up, and why an empty result is empty.")]
Context = Annotated[int, Query(ge=0, le=MAX_CONTEXT, description="The most characters on each side.")]


def reader_for(endpoint: Callable[..., Any]) -> Callable[[QueryParams], dict[str, Any]]:
    """Return a function that validates a query string by the endpoint's signature, after its first parameter."""
    _, *parameters = inspect.signature(endpoint).parameters.values()
    fields: dict[str, Any] = {
        own.name: (own.annotation, ... if own.default is own.empty else own.default) for own in parameters
    }
    model = create_model("Parameters", **fields)
    is_list = {field.alias or name: field.annotation == list[str] | None for name, field in model.model_fields.items()}

    def read(given: QueryParams) -> dict[str, Any]:
        # A mistyped filter that was ignored would return hits that it should have removed.
        if unknown := [name for name in given if name not in is_list]:
            known = ", ".join(is_list) or "none"
            raise HTTPException(422, f"unknown parameter {unknown[0]!r:.100}: this route takes {known}")
        try:
            return vars(model(**{name: given.getlist(name) if is_list[name] else given[name] for name in given}))
        except ValidationError as error:
            raise HTTPException(422, "; ".join(f"{own['loc'][0]}: {own['msg']}" for own in error.errors())) from None

    return read


def where(index: Index, filters: list[str] | None) -> dict[str, Any]:
    values, ranges = defaultdict[str, list[str]](list), defaultdict[str, dict[str, str]](dict)
    for text in filters or ():
        field, value = _split(index, text)
        if not value.startswith("=") and (limits := typed_limits(value)) is not None:
            ranges[field] |= limits
        else:
            values[field].append(value.removeprefix("="))
    if both := values.keys() & ranges.keys():
        raise InputError(f"filter {min(both)!r:.100} by values or by a range, not by both")
    return {**values, **ranges}


def _split(index: Index, text: str) -> tuple[str, str]:
    """Return a filter's field and value. Either can have colons, as `dc:creator` and `10:30` do."""
    parts = text.split(":", MAX_COLONS_IN_A_NAME + 1)
    splits = [(":".join(parts[:cut]), ":".join(parts[cut:])) for cut in range(1, len(parts))]
    if not splits:
        raise InputError(f"a filter is written field:value, not {text!r:.100}")
    return next((split for split in splits if index.searcher.engine.fields.named(split[0])), splits[0])
