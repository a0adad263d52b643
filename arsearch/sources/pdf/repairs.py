"""Find the glyphs that a file lists under the wrong letter, and the letter that makes words of their words.

Distiller gives آان for كان, and InDesign أعاه for أعلاه. Too few words are wrong for the page to seem garbled.
"""

import re
from collections.abc import Iterable

from arsearch.sources.pdf.shapes import FILLER, UNKNOWN, Glyph, Shape
from arsearch.sources.pdf.wording import Judge, has_hole, spelling

_READINGS = [*"ابتثجحخدذرزسشصضطظعغفقكلمنهويةىءأإآؤئ", "لا", "لأ", "لإ", "لآ"]
_LETTERS = re.compile(f"[ء-غف-يٱ-ۓ{UNKNOWN}]+")
# Short words prove little, as most pairs of letters are words.
_WORD_LENGTHS = range(3, 20)
_FEWEST_MENDED = 4
_MOST_CONTEXTS = 16


def repair(words: Iterable[list[Glyph]], judge: Judge) -> bool:
    """Add these words, each in reading order, to the evidence, and correct the worst shape. Return whether any was."""
    shapes = _add_contexts(words)
    known = judge.known({word for shape in shapes for word in _words(shape, shape.text)})
    wrong = {shape: sum(word not in known for word in _words(shape, shape.text)) for shape in shapes}
    for shape in sorted(shapes, key=wrong.__getitem__, reverse=True):
        if wrong[shape] >= max(_FEWEST_MENDED, len(shape.contexts) / 3) and (reading := _best_reading(shape, judge)):
            shape.text = reading
            # The other shapes of those words were suspected for this one's fault.
            for other in shapes:
                other.contexts.clear()
            return True
    return False


def _add_contexts(words: Iterable[list[Glyph]]) -> list[Shape]:
    grown: dict[Shape, None] = {}
    met: set[tuple[Shape | None, ...]] = set()
    for word in words:
        if (shapes := tuple(glyph.shape for glyph in word)) in met:
            continue
        met.add(shapes)
        wanting = [(at, shape) for at, shape in enumerate(shapes) if shape and _wants_evidence(shape)]
        if not wanting or len(word) not in _WORD_LENGTHS:
            continue
        texts = [spelling(glyph.text).strip(FILLER) for glyph in word]
        for at, shape in wanting:
            context = "".join(texts[:at]).replace(UNKNOWN, ""), "".join(texts[at + 1 :]).replace(UNKNOWN, "")
            is_telling = shapes.count(shape) == 1 and _LETTERS.fullmatch(shape.text) and context not in shape.contexts
            if is_telling and _LETTERS.fullmatch("".join(context)):
                shape.contexts.add(context)
                grown[shape] = None
    return list(grown)


def _wants_evidence(shape: Shape) -> bool:
    return not shape.is_certain and len(shape.contexts) < _MOST_CONTEXTS


def _words(shape: Shape, reading: str) -> list[str]:
    words = (before + reading.strip(FILLER) + after for before, after in shape.contexts)
    return ["" if has_hole(word) else word.replace(UNKNOWN, "") for word in words]


def _best_reading(shape: Shape, judge: Judge) -> str | None:
    """Of the readings that make words of all the contexts, that which makes the commonest."""
    # An unexplained shape may be part of the next, and some programs list a ligature's letters from the left.
    own = FILLER if shape.text == UNKNOWN else shape.text[::-1]
    readings = {reading: _words(shape, reading) for reading in [*_READINGS, own]}
    weights = judge.weigh({word for words in readings.values() for word in words})
    scores = {reading: [weights[word] for word in words] for reading, words in readings.items()}
    # Among many words, one may be a name.
    fitting = [reading for reading, score in scores.items() if score.count(0) <= len(score) // 10]
    best = max(fitting, key=lambda reading: sum(scores[reading]), default=None)
    if best is None or shape.text in best:
        return best
    # Names with one ending can all become words by chance. Then the words that were right become rarer ones.
    listed = _words(shape, shape.text)
    before = judge.weigh(listed)
    change = sum(after - before[word] for word, after in zip(listed, scores[best], strict=True) if before[word])
    return best if change >= 0 else None
