"""Find roots for the lemmas that Arramooz gives none, by the patterns of those that it does."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from arsearch.analysis.alphabet import fold
from arsearch.analysis.grammar import ADJ, NOUN, PROPN, VERB
from arsearch.analysis.lexicon.lemmas import Lemma

MIN_PATTERN_COUNT = 12
DERIVING_ENDINGS = ("", "ة", "ي", "ية", "ات", "اتي", "اني", "انية", "وي", "وية")


def complete_roots(lemmas: list[Lemma]) -> None:
    """Give a root to each common word that derives from a rooted one, or fits a known pattern."""
    by_count = sorted(lemmas, key=lambda lemma: lemma.count)
    rooted = {lemma.text: lemma.root for lemma in by_count if lemma.root}
    patterns = _patterns(rooted)
    weights = Counter(rooted.values())
    names = {lemma.text for lemma in lemmas if lemma.word_class == PROPN}
    for lemma in lemmas:
        if lemma.root or lemma.word_class == PROPN:
            continue
        bases = [lemma.text.removesuffix(end) for end in DERIVING_ENDINGS if lemma.text.endswith(end)]
        inherited = (rooted.get(base + ending, "") for base in bases for ending in ("", "ة"))
        # A verb spelt like a noun need not be its kin: نام is not from نامّ.
        lemma.root = next(filter(None, inherited), "") if lemma.word_class != VERB else ""
        if not lemma.root and (lemma.text.endswith("ة") or names.isdisjoint(bases[1:])):
            matches = (pattern.fullmatch(fold(base)) for base in bases for pattern in patterns[len(base)])
            fitting = (max(_weak_variants(match.groups()), key=weights.__getitem__) for match in matches if match)
            lemma.root = next(filter(weights.__getitem__, fitting), "")
    # A name that is also in use as a common word shares its root, so that each lemma has one.
    common = {lemma.text: lemma for lemma in by_count if lemma.word_class in (NOUN, ADJ)}
    for name in lemmas:
        word = common.get(name.text) if name.word_class == PROPN else None
        if word and (word.count * 20 > name.count or word.is_verbal_noun):
            name.root = word.root


def _weak_variants(radicals: tuple[str, ...]) -> Iterator[str]:
    """Yield the roots that the written radicals may stand for: an alef is never a radical itself."""
    choices = ["ءوي" if letter == "ا" else letter for letter in radicals]
    for root in itertools.product(*choices):
        yield "".join(root) + (root[-1] if len(root) == 2 else "")


def _patterns(rooted: dict[str, str]) -> dict[int, list[re.Pattern[str]]]:
    """Return the patterns of each length, most used first, with a group for each radical."""
    counts: Counter[str] = Counter()
    for text, root in rooted.items():
        pattern, remaining = "", root
        for letter in reversed(fold(text)):
            is_radical = remaining.endswith(letter)
            pattern = ("." if is_radical else letter) + pattern
            remaining = remaining[:-1] if is_radical else remaining
        if not remaining:
            counts[pattern] += 1
    patterns = defaultdict(list, {2: [re.compile("(.)(.)")]})
    for pattern, count in counts.most_common():
        if count >= MIN_PATTERN_COUNT:
            patterns[len(pattern)].append(re.compile(pattern.replace(".", "(.)")))
    return patterns
