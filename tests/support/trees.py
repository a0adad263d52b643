"""Random queries, each with the slow twin of its matching and its highlights: a scan of every document's words."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import naive
from corpora import AUTHORS, WORDS

import arsearch

SINGLE = [word for word in WORDS if len(naive.tokens(word)) == 1]
CONTENT = [word for word in SINGLE if naive.content(word)]
# The channels in which a word's other alternatives can be sought. A test with fewer units replaces this.
indexed = ("form", "term", "root", "second")


class Tree(NamedTuple):
    text: str
    matches: Callable  # Given a document.
    marks: Callable = lambda field, text: []  # The (start, end) of each occurrence.
    unmarks: Callable = lambda field, text: []  # Those that an exclusion of it would mark.


def is_word(token, wanted, level="term", in_phrase=False):
    if level != "term":
        return getattr(token, level) == getattr(wanted, level) and (wanted.is_stop or not token.is_stop)
    if wanted.is_stop and (token.root == wanted.root if token.is_stop else token.form == wanted.form):
        return True
    others = [(own, key) for own, key, weight, *_ in wanted.alternatives if own in indexed and (weight or in_phrase)]
    keys = [("term", wanted.term), *others]
    return any(getattr(token, own) == key and (own == "second" or not token.is_stop) for own, key in keys)


def starts_with(token, text, prefix):
    (analysed,) = arsearch.analyze(text[token.start : token.end])
    host = token.form.removeprefix("".join(analysed.proclitics).replace("لال", "لل"))
    openings = (token.form, host, "ال" + host) if "ال" in analysed.proclitics else (token.form, host)
    return not token.is_stop and any(opening.startswith(prefix) for opening in openings)


def in_order(phrase, level="term"):
    wanted = naive.tokens(phrase)
    return _scan(
        lambda rest: (
            len(wanted)
            * (
                len(rest) >= len(wanted)
                and all(is_word(*pair, level, len(wanted) > 1) for pair in zip(rest, wanted, strict=False))
            )
        )
    )


def near(phrase, slop):
    def length(rest):
        missing = list(naive.tokens(phrase))
        for taken, token in enumerate(rest[: len(missing) + slop], 1):
            if found := [word for word in missing if is_word(token, word, "term", " " in phrase)]:
                missing.remove(found[0])
            elif taken == 1:
                break
            if not missing:
                return taken
        return 0

    return _scan(length)


def _scan(length):
    """Given the words that an occurrence would take from some point on, find each in turn."""

    def occurrences(text):
        tokens, at, found = naive.tokens(text), 0, []
        while at < len(tokens):
            if taken := length(tokens[at:]):
                found.append((tokens[at].start, tokens[at + taken - 1].end))
            at += taken or 1
        return found

    return occurrences


def with_prefix(prefix):
    return lambda text: [(token.start, token.end) for token in naive.tokens(text) if starts_with(token, text, prefix)]


def words(text, occurrences, only=None):
    def marks(field, own):
        return occurrences(own) if only in (None, field) else []

    return Tree(text, lambda document: any(itertools.starmap(marks, naive.spans(document))), marks)


def random_leaf(rng):
    word, year = rng.choice(CONTENT), rng.randint(1990, 1995)
    phrase, slop = " ".join(rng.choices(SINGLE, k=rng.choice([1, 2, 2, 2, 3]))), rng.randint(0, 4)
    prefix, name = naive.tokens(word)[0].form[: rng.randint(2, 5)], rng.choice(rng.choice(AUTHORS).split())
    return rng.choice(
        [
            words(f"«{phrase}»", in_order(phrase)),
            words(f'"{phrase}"~{slop}', near(phrase, slop)),
            words(f'"{word}"', in_order(word)),
            words(f"={word}", in_order(word, "form")),
            words(f"title:{word}", in_order(word), "title"),
            words(f'text:"{phrase}"', in_order(phrase), "text"),
            words(f"Author:{name}", in_order(name), "author"),
            words("root:كتب", in_order("كتاب", "root")),
            words(f"{prefix}*", with_prefix(prefix)),
            Tree(f"year:{year}..", lambda document: document.metadata.get("year", 0) >= year),
            Tree(f"year:{year}", lambda document: document.metadata.get("year") == year),
            Tree("author:*", lambda document: bool(document.metadata.get("author"))),
            Tree("*", lambda document: True),
        ]
    )


def random_tree(rng, depth=2):
    kind = rng.choice(["leaf", "leaf", "word", "NOT", "OR", "AND"] if depth else ["leaf", "word"])
    if kind == "leaf":
        return random_leaf(rng)
    if kind == "word":
        word = rng.choice(CONTENT)
        return words(f"+{word}" if depth == 2 else word, in_order(word))
    if kind == "NOT":
        tree = random_tree(rng, depth - 1)
        text = rng.choice(["(NOT {})", "-({})"]).format(tree.text)
        return Tree(text, lambda document: not tree.matches(document), tree.unmarks, tree.marks)
    children = [random_tree(rng, depth - 1) for _ in range(rng.randint(2, 3))]
    return joined(children, f"({f' {kind} '.join(child.text for child in children)})", all if kind == "AND" else any)


def joined(children, text, combine):
    return Tree(
        text,
        lambda document: combine(child.matches(document) for child in children),
        lambda *field: [mark for child in children for mark in child.marks(*field)],
        lambda *field: [mark for child in children for mark in child.unmarks(*field)],
    )


def random_query(rng):
    children = [random_tree(rng) for _ in range(rng.choice([1, 1, 2]))]
    return joined(children, " ".join(child.text for child in children), all)


def merged(marks):
    """Occurrences that overlap are shown as one."""
    found = []
    for start, end in sorted(marks):
        if found and start < found[-1][1]:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found
