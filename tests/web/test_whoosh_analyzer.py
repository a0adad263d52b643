import pytest
from whoosh import fields, highlight, index, qparser
from whoosh.analysis import StopFilter

import arsearch
from arsearch.whoosh import ArabicAnalyzer

TEXTS = {
    "books": "😀 قرأتُ وبالكُتُبِ في المكتبة العامّة",
    "sun": "تعمل المحطات بالطاقة الشمسية وتقنيةWiFi",
    "apart": "الشمسية ليست كل الطاقة",
}


@pytest.fixture(scope="module", params=[False, True], ids=["retokenised", "stored offsets"])
def search(request, tmp_path_factory, interpreted):
    folder = tmp_path_factory.mktemp("whoosh")
    body = fields.TEXT(analyzer=ArabicAnalyzer(), stored=True, chars=request.param)
    with index.create_in(folder, fields.Schema(id=fields.ID(stored=True), body=body)).writer() as writer:
        for key, text in TEXTS.items():
            writer.add_document(id=key, body=text)
    reopened = index.open_dir(folder)

    def run(query):
        results = searcher.search(qparser.QueryParser("body", reopened.schema).parse(query), terms=True)
        results.formatter = highlight.HtmlFormatter(tagname="b")
        results.formatter.template = "[%(t)s]"
        return {hit["id"]: hit.highlights("body") for hit in results}

    with reopened.searcher() as searcher:
        yield run


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("الكتب", {"books": "[وبالكُتُبِ]"}),
        ("محطة", {"sun": "[المحطات]"}),
        ("WIFI", {"sun": "[WiFi]"}),
        ('"الطاقه الشمسيه"', {"sun": "[الشمسية]"}),
        ('"الكتب في المكتبة"', {"books": "[المكتبة]"}),
        ("مَحط*", {"sun": "[المحطات]"}),
        ("في", {}),
    ],
)
def test_whoosh_finds_and_highlights_inflected_words(search, query, marked):
    found = search(query)
    assert found.keys() == marked.keys()
    assert all(marked[key] in found[key] for key in found)


def test_tokens_are_those_of_analyze():
    text = " ".join(TEXTS.values())
    tokens = ArabicAnalyzer()(text, chars=True, removestops=False, start_char=3)
    assert [(t.text, t.startchar - 3, t.endchar - 3, t.stopped) for t in tokens] == [
        (t.lemma, t.start, t.end, t.is_stop) for t in arsearch.analyze(text)
    ]


def test_units_and_filters():
    assert [token.text for token in ArabicAnalyzer("root")("المكتبة والكاتب")] == ["كتب", "كتب"]
    assert [token.text for token in (ArabicAnalyzer("form") | StopFilter())("The المكتبة")] == ["المكتبه"]
    assert ArabicAnalyzer() == ArabicAnalyzer("term") != ArabicAnalyzer("root")
    assert list(ArabicAnalyzer()("")) == []
    with pytest.raises(arsearch.InputError):
        ArabicAnalyzer("phrase")
