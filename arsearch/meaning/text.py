"""What a model is given to read."""

from arsearch.keyphrases.surface import without_marks

MAX_CHARACTERS = 50_000  # More than any encoder's window; a book need not be tokenised whole.


def for_model(text: str) -> str:
    """Models learned from unvowelled text, and cut a vowelled word into single letters."""
    return " ".join(without_marks(text[:MAX_CHARACTERS]).replace("ٱ", "ا").split())
