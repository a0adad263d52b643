"""The slow twin of indexing and ranking: counters, and the formulas with their numbers as the manual prints them."""

import functools
import itertools
import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

import arsearch
from arsearch.analysis import alternatives, pieces
from arsearch.analysis.text import analyse
from arsearch.indexing.channels import NUMBER_OF

WEIGHTS = {"form": 0.45, "term": 1, "root": 1, "vowels": 0.6, "phrase": 0.7, "keyphrase": 0.15}
WEIGHTS |= {"field": 1.5, "field_form": 3.5}
FIELD_WEIGHTS = {"title": 2, "author": 2}
DAMPED = ("phrase", "vowels", "field", "field_form")
K1, B = 1, 0.65


class Token(NamedTuple):
    """A word of a text. `position` counts its tokens, gaps included."""

    form: str
    term: str
    root: str
    second: str | None
    vowels: str | None
    alternatives: tuple  # Of (level, key, weight, weight as a name, whether it is a spelling).
    doubt: int
    is_stop: bool
    frequency: int
    follows_pause: bool
    position: int
    start: int
    end: int


@functools.cache
def tokens(text):
    vocabulary, analysed = analyse([("", text)], None)
    found, follows_pause, end = [], False, 0
    for position, piece in enumerate(analysed.tokens[1:-1].tolist()):
        row, written = analysed.table[piece].tolist(), vocabulary.pieces.text(piece)
        start = text.index(written, end)
        end = start + len(written)
        if row[pieces.KIND] >= pieces.STOP_WORD:
            columns = pieces.FORM, pieces.TERM, pieces.ROOT, pieces.SECOND, pieces.VOWELS
            keys = [vocabulary.keys.text(row[column]) if row[column] >= 0 else None for column in columns]
            is_stop = row[pieces.KIND] == pieces.STOP_WORD
            rows = np.zeros((alternatives.MAX_ALTERNATIVES, alternatives.ALTERNATIVE_COLUMNS), np.int32)
            listed = tuple(
                (Token._fields[columns.index(column)], vocabulary.keys.text(key), weight / 100, as_name / 100, spelling)
                for column, key, weight, as_name, spelling in rows[: alternatives.list_alternatives(row, rows)].tolist()
            )
            found.append(
                Token(
                    *keys,
                    listed,
                    alternatives.name_doubt(row),
                    is_stop,
                    row[pieces.FREQUENCY],
                    follows_pause,
                    position,
                    start,
                    end,
                )
            )
        follows_pause = row[pieces.KIND] < pieces.SPACE
    return found


def content(text):
    return [token for token in tokens(text) if not token.is_stop]


def spans(document):
    """The (field, text) pairs that are searched. In these tests a string in the metadata is text."""
    values = ((name, one) for name, own in document.metadata.items() for one in (own if type(own) is list else [own]))
    return [("title", document.title), ("text", document.text), *((n, v) for n, v in values if isinstance(v, str))]


def document_units(document, unit):
    posted = tokens if unit in ("second", "field_form") else content
    if unit == "phrase":
        return Counter((a.lemma, b.lemma) for _, text in spans(document) for a, b in arsearch.noun_phrases(text))
    if unit.startswith("field"):
        prominence = Counter()
        for name, text in spans(document):
            weight, words = FIELD_WEIGHTS.get(name, 1), posted(text) if name != "text" else []
            heading = len(posted(re.split("[:/=|]", text)[0]))
            for place, word in enumerate(words):
                share = 1 / (heading if place < heading else len(words))
                key = word.form if unit == "field_form" else word.term
                prominence[key] = max(prominence[key], int(24 * weight * share + 6 * (weight - 1) + 0.5), 1)
        return prominence
    return Counter(key for _, text in spans(document) for token in posted(text) if (key := getattr(token, unit)))


def indexed_keyphrases(index):
    """Which keyphrases a document gets is tested elsewhere; here they are given."""
    inverted = index.searcher.engine.inverted_file(NUMBER_OF["keyphrase"])
    names, found = inverted.names(), {document.id: Counter() for document in index}
    for part, units, documents, tfs in inverted.postings():
        for unit, document, tf in zip(units, documents, tfs.tolist(), strict=True):
            first, _, second = names[unit].partition(" ")
            found[index.snapshot.parts[part].segment.ids.text(document)][(first, second) if second else first] = tf
    return found


def channels(index):
    found = {
        unit: {d.id: document_units(d, unit) for d in index} for unit in [*WEIGHTS, "second"] if unit != "keyphrase"
    }
    return found | {"keyphrase": indexed_keyphrases(index)}


def query_units(query, unit, collection):
    keys = [getattr(token, "term" if unit == "phrase" else unit) for token in content(query)]
    if unit != "phrase":
        return Counter(keys)
    if len(keys) == 1:
        return Counter({pair for units in collection.values() for pair in units if keys[0] in pair})
    return Counter(itertools.pairwise(keys))


def bm25(collection, query, k1=1.2, b=0.75, lengths=None, df=None):
    df = df or Counter(unit for units in collection.values() for unit in units)
    lengths = lengths or {name: units.total() for name, units in collection.items()}
    mean = max(sum(lengths.values()), 1) / max(sum(map(bool, lengths.values())), 1)
    return {
        name: sum(
            count
            * math.log(1 + (len(collection) - df[unit] + 0.5) / (df[unit] + 0.5))
            * units[unit]
            / (units[unit] + k1 * (1 - b + b * lengths[name] / mean))
            for unit, count in query.items()
        )
        for name, units in collection.items()
        if units.keys() & query.keys()
    }


def cosine(collection, query, boosts=None):
    df = Counter(unit for units in collection.values() for unit in units)
    idf = {unit: math.log(len(collection) / count) for unit, count in df.items()}
    query = {unit: count for unit, count in query.items() if unit in df}
    asked = {unit: (0.5 + 0.5 * count / max(query.values())) * idf[unit] for unit, count in query.items()}
    asked = {unit: weight * (boosts or {}).get(unit, 1) for unit, weight in asked.items()}
    scores = {}
    for name, units in collection.items():
        if units.keys() & query.keys():
            vector = {unit: tf / max(units.values()) * idf[unit] for unit, tf in units.items()}
            norms = math.hypot(*vector.values()) * math.hypot(*asked.values())
            scores[name] = sum(weight * vector.get(unit, 0) for unit, weight in asked.items()) / norms if norms else 0
    return scores


def boost(token):
    """A word counts `count ^ −0.1`, where 1 is a count of e ^ 10, and none is rarer than e ^ 8."""
    return (math.exp(max(token.frequency / 100, 8)) / math.exp(10)) ** -0.1


def default_scores(collections, query):
    """`collections` is from `channels`. The query has no punctuation, and no two words that share a lemma or root."""
    words, total, has = content(query), Counter(), defaultdict(set)
    damping = math.sqrt(max(len(words) - 1, 1))

    def add(channel, scores, *places):
        for name, score in scores.items():
            total[name] += WEIGHTS[channel] * score / (damping if channel in DAMPED else 1)
            has[name].update(places)

    for place, word in enumerate(words):
        lemma_scores, is_name = _best_alternative(collections, word)
        add("term", lemma_scores, place)
        keys = {"form": word.form, "root": word.root, "vowels": word.vowels, "keyphrase": word.term}
        for channel, key in (keys | {"field": word.term, "field_form": word.form}).items():
            weight = boost(word) * (0.35 if is_name and channel == "root" else 1)
            add(
                channel, bm25(collections[channel], {key: weight}, *((32, 0) if "field" in channel else (K1, B))), place
            )
        for channel in ("phrase", "keyphrase") if place else ():
            add(channel, bm25(collections[channel], {(words[place - 1].term, word.term): 1}, K1, B), place - 1, place)
    share = {2: 0.5, 3: 0.75}.get(len(set().union(*has.values())), 1)
    return {name: score * (share if len(has[name]) == 1 else 1) for name, score in total.items()}


def _best_alternative(collections, word):
    """A word's alternatives score as one: each by the highest df among them, and only the best counts."""
    listed = [one for one in word.alternatives if one[2]]
    dfs = [sum(key in units for units in collections[level].values()) for level, key, *_ in listed]
    spelling_df = max((df for df, one in zip(dfs, listed, strict=True) if one[4]), default=0)
    is_name, best = alternatives.reads_as_name(word.doubt, spelling_df, dfs[0]), Counter()
    lengths = {name: units.total() for name, units in collections["term"].items()}
    for level, key, weight, as_name, _ in listed:
        asked = {key: boost(word) * (as_name if is_name else weight)}
        best |= bm25(collections[level], asked, K1, B, lengths, {key: max(dfs)})
    return best, is_name


def prefix_scores(collections, counts):
    """A prefix scores as one word, given its count in each document, with the weight of all three levels."""
    lengths = {name: units.total() for name, units in collections["term"].items()}
    as_word = {name: +Counter(prefix=counts.get(name, 0)) for name in lengths}
    weight = WEIGHTS["form"] + WEIGHTS["term"] + WEIGHTS["root"]
    return bm25(as_word, {"prefix": weight}, K1, B, lengths)


def expanded_scores(index, collections, query):
    """`expand` on fewer than 100 documents."""
    scores, words, roots = default_scores(collections, query), content(query), Counter()
    share = {
        w.root: (sum(w.root in own for own in collections["root"].values()) + 0.5) / (len(index) + 1) for w in words
    }
    for word in words:
        roots[word.root] += boost(word) * -math.log(share[word.root])
    pool = {name: _positioned(index.get(name)) for name in scores}
    cosines = cosine(
        collections["term"],
        query_units(query, "term", None),
        {w.term: boost(w) * _own_weight(collections, w) for w in words},
    )
    mean, expanded = max(sum(map(len, pool.values())) / max(len(pool), 1), 1), {}
    for name, own in pool.items():
        letters = 0
        for word, gram in ((own, gram) for own in words for gram in _grams(own.form)):
            chance = sum(any(gram in _grams(t.form) and t.root != word.root for t in other) for other in pool.values())
            tf = sum(gram in _grams(token.form) for token in own)
            idf = -math.log(min(share[word.root] + chance / 100, 1))
            letters += boost(word) * idf * tf / (tf + K1 * (1 - B + B * len(own) / mean))
        windows = [(0, 25), *((start, start + 16) for start in range(-8, 400, 8))]
        opening, *passages = (sum(roots[r] for r in {t.root for t in own if a <= t.position < b}) for a, b in windows)
        gains = 0.3 * letters + 0.6 * max(passages) + 0.15 * opening + cosines.get(name, 0) * max(scores.values())
        expanded[name] = scores[name] + gains
    return expanded


def _own_weight(collections, word):
    return word.alternatives[0][3 if _best_alternative(collections, word)[1] else 2]


def _positioned(document):
    found, first = [], 0
    for _, text in spans(document):
        found += [token._replace(position=first + token.position) for token in content(text)]
        first += len(analyse([("", text)], None)[1].tokens) - 1
    return found


def _grams(form):
    return [f" {form} "[start : start + 4] for start in range(len(form) - 1)]
