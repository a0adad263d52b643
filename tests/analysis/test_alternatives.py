from importlib.resources import files

import numpy as np
import orjson
import pytest

from arsearch.analysis import alternatives, pieces
from arsearch.analysis.alternatives import COLUMN, IS_SPELLING, KEY, NAME_WEIGHT, WEIGHT
from arsearch.analysis.signs import phrase_spellings
from arsearch.analysis.text import encode_fields
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.kernels import kernel
from arsearch.compute.strings import ABSENT

list_alternatives, reads_as_name = kernel(alternatives.list_alternatives), kernel(alternatives.reads_as_name)
NAMES = "قنا عكا جدة يافا صيدا درعا حماة كورونا فورد كاميرون بلوزة تيران بايدن فولهام لوزان زحلة ليدن بريدة"


def rows_of(*texts):
    """Return the row of each text's first piece, with keys that can be compared."""
    vocabulary = Vocabulary()
    firsts = [vocabulary.scan(encode_fields([text]))[0] for text in texts]
    vocabulary.describe(for_tagging=False)
    return vocabulary.table[firsts]


def weights(query, *words, in_phrase=False):
    """Return the weight at which the query matches each word of a collection, or None."""
    row, *others = rows_of(query, *words)
    out = np.zeros((alternatives.MAX_ALTERNATIVES, alternatives.ALTERNATIVE_COLUMNS), np.int32)
    listed = [one for one in out[: list_alternatives(row, out)] if one[WEIGHT] or in_phrase]
    matches = [[other[one[COLUMN]] == one[KEY] for other in others] for one in listed]
    spelling_df = max((sum(m) for one, m in zip(listed, matches, strict=True) if one[IS_SPELLING]), default=0)
    column = (
        NAME_WEIGHT if reads_as_name(alternatives.name_doubt(row), int(spelling_df), int(sum(matches[0]))) else WEIGHT
    )
    return [
        max((one[column] for one, match in zip(listed, own, strict=True) if match), default=None)
        for own in zip(*matches, strict=True)
    ]


@pytest.mark.parametrize("name", NAMES.split())
def test_a_name_meets_its_clitic_forms_both_ways(name):
    forms = [clitic + name for clitic in "وبل"]
    assert all(weights(name, *forms))
    assert all(weights(form, name)[0] for form in forms)


@pytest.mark.parametrize(
    ("query", "word"),
    [
        *(("التمر", "تمر"), ("تمور", "تمر"), ("الكتاب", "كتب"), ("معلومة", "المعلومات"), ("سوريا", "سورية")),
        *(("جوجل", "غوغل"), ("غوغل", "وجوجل"), ("زغبرطة", "زغبرطات"), ("4", "الرابعة"), ("العاشر", "10")),
        ("الفلم", "فلم"),
    ],
)
def test_a_word_meets_its_other_reading(query, word, both_ways):
    assert weights(query, word)[0]


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("ريم", "كريم"),
        ("كريم", "ريم"),
        ("مالك", "المال"),
        ("سام", "بسام"),
        ("لكورونا", "روني"),
        ("سر", "الأسرة"),
        ("إمام", "أمام"),
    ],
)
def test_a_sound_word_does_not_meet_what_it_contains(query, word):
    assert weights(query, word) == [None]


@pytest.mark.parametrize(("name", "lookalike"), [("فورد", "الورد"), ("بلوزة", "اللوز"), ("وكاميرون", "الأمير")])
def test_a_name_that_the_collection_has_outweighs_its_lookalike(name, lookalike):
    own, other = weights(name, name.removeprefix("و"), lookalike)
    assert own > 2 * other
    assert weights(name, lookalike) == [alternatives.FULL]


def test_only_inside_a_phrase_is_a_stop_word_taken_for_a_name():
    for one, other in (("علي", "على"), ("على", "علي")):
        assert (weights(one, other), weights(one, other, in_phrase=True)) == ([None], [0])


def test_few_words_have_a_second_reading():
    lines = files("arsearch").joinpath("sample/corpus.jsonl").read_bytes().splitlines()
    vocabulary = Vocabulary()
    tokens = vocabulary.scan(encode_fields(orjson.loads(line)["text"] for line in lines))
    vocabulary.describe(for_tagging=False)
    rows = vocabulary.table[tokens]
    assert 0 < np.mean(rows[rows[:, pieces.KIND] >= pieces.STOP_WORD, pieces.SECOND] != ABSENT) < 0.12


def test_a_sign_is_a_gap_with_a_key(both_ways):
    sign, closing, comma = rows_of("ﷺ", ". (ﷺ)", "،")
    assert (sign[pieces.KIND], closing[pieces.KIND]) == (pieces.PUNCTUATION, pieces.SENTENCE_END)
    assert sign[pieces.TERM] == closing[pieces.TERM] != comma[pieces.TERM] == ABSENT


@pytest.mark.parametrize("typed", ["ﷺ", "صلى الله عليه وسلم", "صَلَّى اللَّهُ عَلَيْهِ وَسَلَّمَ", "صلي الله عليه و سلم"])
def test_a_phrase_is_spelt_with_the_sign_and_with_its_words(typed):
    in_words, as_sign = phrase_spellings(f"النبي {typed} قال")
    assert (as_sign, len(in_words.replace("و ", "و").split())) == ("النبي ﷺ قال", 6)
    assert phrase_spellings("صلى الله عليه") == ["صلى الله عليه"]
