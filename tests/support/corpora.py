"""Seeded random documents and queries, over few enough words that they overlap and tie."""

import arsearch

_WORDS = """كتاب الكتاب كتب وكتابه مكتبة المكتبات كاتب يكتب مدرسة المدارس للمدرسة درس طاقة الطاقة بالطاقة الشمسية
الشمس حقوق الإنسان الحق ماء المياه نهر الأنهار قال يقولون في من على التي عِلْم عَلَم العلوم دمشق بدمشق Linux 2024 ٢٠٢٤
زيلوفون بزيلوفون عبدالله"""
WORDS = _WORDS.split()
AUTHORS = ["الجاحظ", "ابن خلدون", "طه حسين", "كاتب المدرسة", "أحمد أمين"]
GAPS = [" "] * 12 + ["، ", ". ", "\n", "  ", " (", "؟ ", " : "]
SYSTEMS = [
    (unit, model)
    for unit in ("form", "term", "root", "phrase", "keyphrase", "term+phrase", "all")
    for model in ("bm25", "cosine")
]


def random_text(rng, most):
    return "".join(rng.choice(WORDS) + rng.choice(GAPS) for _ in range(rng.randint(0, most))).rstrip(" ")


def random_document(rng, name):
    title = random_text(rng, 3) if rng.random() < 0.4 else ""
    metadata = {"year": rng.randint(1990, 1995)} if rng.random() < 0.7 else {}
    if rng.random() < 0.5:
        metadata["author"] = rng.sample(AUTHORS, rng.randint(1, 2))
    text = random_text(rng, rng.choice([3, 10, 40])) if rng.random() < 0.95 else "***"
    return arsearch.Document(name, text, title, metadata)


def random_query(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 4)))


def ranking(hits):
    return [(hit.id, hit.score) for hit in hits]


def assert_same_rankings(index, other, queries, k=1000):
    assert len(index) == len(other)
    for unit, model in SYSTEMS:
        for query in queries:
            hits, expected = (own.search(query, k, unit, model) for own in (index, other))
            assert ranking(hits) == ranking(expected), (query, unit, model)
