"""The slow twin of indexing and retrieval: counters and the formulas as they are printed."""

import itertools
import math
from collections import Counter

import arsearch
from arsearch.retrieval.words import words_of

LEVELS = {"form": 0, "term": 1, "root": 2}


def document_units(document, unit):
    fields = (document.title, document.text)
    if unit == "phrase":
        return Counter((a.lemma, b.lemma) for field in fields for a, b in arsearch.noun_phrases(field))
    return Counter(word.keys[LEVELS[unit]] for field in fields for word in words_of(field) if not word.is_stop)


def query_units(query, unit, collection):
    keys = [word.keys[LEVELS.get(unit, 1)] for word in words_of(query) if not word.is_stop]
    if unit != "phrase":
        return Counter(keys)
    if len(keys) == 1:
        return Counter({pair for units in collection.values() for pair in units if keys[0] in pair})
    return Counter(itertools.pairwise(keys))


def bm25(collection, query, k1=1.2, b=0.75):
    df = Counter(unit for units in collection.values() for unit in units)
    lengths = {name: units.total() for name, units in collection.items() if units}
    mean = sum(lengths.values()) / max(len(lengths), 1)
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


def cosine(collection, query):
    df = Counter(unit for units in collection.values() for unit in units)
    idf = {unit: math.log(len(collection) / count) for unit, count in df.items()}
    query = {unit: count for unit, count in query.items() if unit in df}
    asked = {unit: (0.5 + 0.5 * count / max(query.values())) * idf[unit] for unit, count in query.items()}
    scores = {}
    for name, units in collection.items():
        if units.keys() & query.keys():
            vector = {unit: tf / max(units.values()) * idf[unit] for unit, tf in units.items()}
            norms = math.hypot(*vector.values()) * math.hypot(*asked.values())
            scores[name] = sum(weight * vector.get(unit, 0) for unit, weight in asked.items()) / norms if norms else 0
    return scores
