import pytest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("الطاقة الشمسبة", "الطاقة الشمسية"),
        ("الكهبراء", "الكهرباء"),  # A swap.
        ("الكحرباغ", "الكهرباء"),  # Two edits in a long word.
        ("احمذ", "أحمد"),  # As the text spells it, less the vowels.
        ("القدث", "القدس"),  # The more frequent...
        ("كرة القدث", "كرة القدم"),  # ...unless the other makes a phrase.
        ("unversity", "University"),
        ("hg'hrm hgalsdm", "الطاقة الشمسية"),
        ("HG'HRM", "الطاقة"),
        ("hgxhr] hgalsd]", "الطاقة الشمسية"),  # A Mac's layout.
        ("hgkw,,dm", None),
        ("hgk,,dm td tvksh", "النووية في فرنسا"),
        ("hpl] University", "أحمد University"),
        ('+"جامعة القاهزة" -الشمسبة title:تاريح year:1999', '+"جامعة القاهرة" -الشمسبة title:تاريخ year:1999'),
        ("«hg'hrm hgalsdm»", "«الطاقة الشمسية»"),
        ("الشمسبة؟ الشمسب* root:الشمسبة", "الشمسية؟ الشمسب* root:الشمسبة"),
        ("=سفينة والطاقة", None),
        ("الطاقه الشمسيه", None),
        ("بالسفن", None),  # Its lemma is found.
        ("من 1998", None),
        ("ظغظغظغ", None),
        ("", None),
    ],
)
def test_suggestions(small_index, typed, meant):
    assert small_index.suggest(typed) == meant
