"""The shapes of the API's answers, from which its OpenAPI description is made."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

Highlights = Annotated[list[tuple[int, int]], Field(description="[start, end) of each match, in code points.")]


class FieldMatch(BaseModel):
    field: str
    text: str = Field(description="The value, or its best passage.")
    highlights: Highlights


class Described(BaseModel):
    id: str
    title: str
    title_highlights: Highlights
    keyphrases: list[str] = Field(description="Best first; empty if the index lacks that unit.")
    metadata: dict[str, Any]
    other_matches: list[FieldMatch] = Field(description="The values that match, besides the title and the text.")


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
    book: str | None = Field(description="The id of the whole, if this is a page or a passage.")


class Count(BaseModel):
    value: Any
    count: int


class NoteDetails(BaseModel):
    kind: str = Field(description="Such as corrected, unknown_field or field_as_words.")
    details: dict[str, Any]


class Related(BaseModel):
    hits: list[Hit] = Field(description="As many as fill the page.")
    total: int


class Lookup(BaseModel):
    channel: str
    key: str
    df: int = Field(description="The documents that have it.")
    boost: float


class Cause(BaseModel):
    kind: str = Field(
        description="absent: no document has this part. part or filter: it rules out what the rest finds."
    )
    text: str = Field(description="The part of the query, or the filter's field.")
    query: str = Field(description="The query that is left without it.")
    total: int = Field(description="The documents that are found without it.")


class Results(BaseModel):
    hits: list[Hit]
    total: int = Field(description="The documents that match, or their groups, on all pages.")
    matches: int = Field(description="The documents that match, even where they are grouped.")
    facets: dict[str, list[Count]] = Field(description="For each facet asked for, its most frequent values.")
    notes: list[str] = Field(description="What was corrected, ignored or not understood, in English.")
    note_details: list[NoteDetails] = Field(description="The same notes, for a program to put in its own words.")
    suggestion: str | None = Field(description="A corrected query, if no document has one of the words.")
    related: Related | None = Field(None, description="If asked for, from the page that has the last hit.")
    lookups: list[Lookup] = Field([], description="With explain.")
    causes: list[Cause] = Field([], description="With explain, if nothing matches.")


class Place(BaseModel):
    book: str
    position: int = Field(description="From 1, in reading order.")
    pieces: int
    previous: str | None
    next: str | None


class Piece(BaseModel):
    id: str
    start: int = Field(description="Its offset in the book's text.")
    page: Any


class Document(Described):
    text: str
    highlights: Highlights
    best: int = Field(description="The offset of the passage with the most query words; 0 in a book of pieces.")
    place: Place | None = Field(description="Where a page or a passage stands in its book.")
    pieces: list[Piece] = Field(description="The pages or passages that a book was put together from.")


class Line(BaseModel):
    id: str
    title: str
    field: str
    page: Any
    start: int = Field(description="The match's offset in the field, in code points.")
    end: int
    before: str
    match: str
    after: str


class Concordance(BaseModel):
    lines: list[Line]
    has_more: bool


class Completions(BaseModel):
    completions: list[str] = Field(description="Whole queries, the likeliest first.")


class IndexField(BaseModel):
    name: str
    kinds: list[str] = Field(description="Of text, number, date, flag and code; the most frequent first.")
    documents: int
    searched: bool


class Info(BaseModel):
    name: str | None = Field(description="As given to serve --name.")
    documents: int
    units: list[str]
    fields: list[IndexField]
    shown: list[str] = Field(description="The fields that tell hits apart.")
    facets: list[str] = Field(description="Fields whose values recur.")
    ranges: list[str] = Field(description="Fields of dates or numbers.")
    sorts: list[str]
    group: str | None = Field(description="The field that gathers pages and passages under their books.")
    examples: list[str] = Field(description="Queries that have hits.")
    can_rerank: bool
    commits: int
    version: str


class Problem(BaseModel):
    detail: str = Field(description="One line that names the cause.")
