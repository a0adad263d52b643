import pytest

import arsearch
from arsearch.compute.kernels import pinned

ODD_ID = "ملف 1/../قسم#2?x=%41&y"
HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>\x1b[31m'
DOCUMENTS = [
    {
        "id": "sun",
        "title": "الطاقة الشمسية",
        "text": "تنتج الطاقة الشمسية الكهرباء. الطاقة الشمسية نظيفة.",
        "year": 1999,
    },
    {"id": "atom", "title": "المفاعلات", "text": "الطاقة النووية في فرنسا، وحاجتها إلى الماء."},
    {
        "id": "egypt",
        "title": "تاريخ مصر",
        "text": "كتب أَحْمَد عن جامعة القاهرة. جامعة القاهرة قديمة، وفيها University Press.",
    },
    {"id": "ball", "title": "رياضة", "text": "كرة القدم لعبة. القدس مدينة. زار القدس وأحب القدس."},
    {"id": ODD_ID, "title": HOSTILE, "text": f"😀𝒜 وبالزَّيتونِ {HOSTILE} يعصر الزيت.", HOSTILE: HOSTILE},
    *(
        {"id": f"sea-{n}", "title": f"رحلة {n}", "text": "أبحرت السفينة في البحر " + ("الأحمر." if n % 4 else "الميت.")}
        for n in range(14)
    ),
]
PDF = "وثائق/قديمة/نظام.pdf"
FILLER = "سار القوم في الطريق الطويل حتى المساء.\n" * 950
LIBRARY = [
    {"id": "r0", "title": "البخلاء", "author": "الجاحظ", "year": 1900, "serial": 2**70 + 1},
    {"id": "r1", "title": "كتاب الحيوان", "author": "الجاحظ", "year": 1901},
    {
        "id": "r2",
        "title": "رسالة الغفران",
        "text": "=SUM(A1) الغفران",
        "author": "المعري",
        "year": 1902,
        "dc:type": "1..2",
    },
    *(
        {
            "id": f"trip-{n}",
            "title": f"رحلة {n}",
            "text": f"وصل إلى بلاد {land}.",
            "author": "ابن بطوطة",
            "year": 1950 + n,
        }
        for n, land in enumerate(["الهند", "الصين", "الصين"] * 4)
    ),
    *(
        {"id": f"{PDF}#page={n}", "text": "نص القانون " + ("الأخير" if n == 11 else "العام"), "parent": PDF, "page": n}
        for n in range(11, 0, -1)
    ),
    {
        "id": "long",
        "title": "السفر",
        "text": f"An English opening.\n{FILLER[:3900]}رأوا زرافة.\n{FILLER}زرافة ثم زرافة.",
    },
]


@pytest.fixture(scope="module", autouse=True)
def interpreted():
    """Compiling would take far longer than these tests do."""
    with pinned(compiled=False):
        yield


@pytest.fixture
def new_index(tmp_path):
    return lambda units=None: arsearch.build_index(DOCUMENTS, tmp_path / "index", units=units)


@pytest.fixture(scope="module")
def small_index(tmp_path_factory, interpreted):
    return arsearch.build_index(DOCUMENTS, tmp_path_factory.mktemp("web") / "index")


@pytest.fixture(scope="module")
def library(tmp_path_factory, interpreted):
    """Records with fields, the pages of a PDF, and a long book."""
    return arsearch.build_index(LIBRARY, tmp_path_factory.mktemp("library") / "index")


@pytest.fixture(scope="session")
def hostile():
    """The id of a document full of markup, and that markup."""
    return ODD_ID, HOSTILE
