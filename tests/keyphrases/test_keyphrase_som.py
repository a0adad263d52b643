import pytest

from arsearch import extract_keyphrases
from arsearch.keyphrases.methods.som import FEATURE_SETS, features, stems, two_clusters
from arsearch.keyphrases.words import read_words

TEXT = "الشمس والقمر والشمس والبحر. الشمس والقمر والجبل. القمر والشمس والنهر والقمر والشمس. الشمس والقمر والسوق."


def document_of(text, title=""):
    return next(read_words([(title, text)]))


def test_light_stems_merge_and_short_foreign_and_stop_words_go():
    found = stems(document_of("المعلمون والمعلمات للمعلم في يد WiFi 2020"))
    assert found == {("معلم",): [0, 1, 2]}


def test_the_nine_features():
    document = document_of("الشمس والشمس والقمر. في الشمس. البحر", title="القمر")
    assert features(document, stems(document)) == {  # القمر, الشمس, البحر
        "TF": [2, 3, 1],
        "RTF": [2 / 7, 3 / 7, 1 / 7],
        "NTF": [0.5, 1, 0],
        "SF": [1, 2, 1],
        "RSF": [1 / 3, 2 / 3, 1 / 3],
        "NSF": [0, 1, 0],
        "T": [1, 0, 0],
        "FS": [1, 1, 0],
        "LS": [0, 0, 1],
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_map_separates_two_groups(seed):
    nodes = two_clusters([(9, 1), (1, 0), (8, 1), (1, 1), (2, 0), (10, 0)], seed)
    assert nodes[0] == nodes[2] == nodes[5] != nodes[1] == nodes[3] == nodes[4]


def test_the_node_with_the_higher_mean_tf_is_ranked_by_tf():
    found = extract_keyphrases(TEXT, method="som")
    assert [(phrase, phrase.score) for phrase in found] == [("الشمس", 6), ("القمر", 5)]


@pytest.mark.parametrize("number", FEATURE_SETS)
def test_every_feature_set_finds_the_main_word(number):
    assert extract_keyphrases(TEXT, "الشمس", method="som", feature_set=number)[0] == "الشمس"
