"""The shapes of the API's answers, from which its OpenAPI description is made."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

Highlights = Annotated[list[tuple[int, int]], Field(description="[start, end) of each match, in code points.")]


class Described(BaseModel):
    id: str
    title: str
    title_highlights: Highlights
    keyphrases: list[str] = Field(description="Best first; empty if the index lacks that unit.")
    metadata: dict[str, Any]


class Hit(Described):
    rank: int = Field(description="From 1, across pages.")
    score: float
    field: str | None = Field(description="The field that matches best.")
    group_size: int = Field(description="The matches that this hit stands for, where they are grouped.")
    snippet: str = Field(
        description="The best passage, exactly as it stands in the text, or else in the field that matches."
    )
    highlights: Highlights
    is_cut_before: bool = Field(description="Whether the text starts before the snippet.")
    is_cut_after: bool = Field(description="Whether the text goes on after the snippet.")


class Count(BaseModel):
    value: Any
    count: int


class Results(BaseModel):
    hits: list[Hit]
    total: int = Field(description="The documents that match, on all pages.")
    facets: dict[str, list[Count]] = Field({}, description="For each facet asked for, its most frequent values.")
    notes: list[str] = Field([], description="What was corrected, ignored or not understood.")
    suggestion: str | None = Field(None, description="A corrected query, if no document has one of the words.")


class Document(Described):
    text: str
    highlights: Highlights


class Completions(BaseModel):
    completions: list[str] = Field(description="Whole queries, the likeliest first.")


class IndexField(BaseModel):
    name: str
    kinds: list[str] = Field(description="Of text, number, date, flag and code; the most frequent first.")
    documents: int
    searched: bool


class Info(BaseModel):
    documents: int
    units: list[str]
    fields: list[IndexField]
    commits: int
    version: str


class Problem(BaseModel):
    detail: str = Field(description="One line that names the cause.")
