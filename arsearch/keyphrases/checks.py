"""Checks on the texts and options that callers give."""

from collections.abc import Collection
from numbers import Integral, Real

from arsearch.documents import MAX_DOCUMENT_CHARACTERS
from arsearch.errors import InputError

MAX_SEED = 2**32 - 1


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r:.80}")


def require_number(name: str, value: float, least: int, most: int, whole: bool = True) -> None:
    kinds: tuple[type, ...] = (int, Integral) if whole else (Real,)
    if not isinstance(value, kinds) or not least <= value <= most:
        kind = "whole number" if whole else "number"
        raise InputError(f"{name} must be a {kind} from {least:,} to {most:,}, not {value!r:.80}")


def checked_fields(title: str | None, text: str) -> tuple[str, str]:
    title = "" if title is None else title
    for role, value in (("title", title), ("text", text)):
        if not isinstance(value, str):
            raise InputError(f"the {role} must be a string, not {type(value).__name__}")
    if len(title) + len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"the document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters")
    return title, text
