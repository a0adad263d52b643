import io

import numpy as np
import openpyxl
import pytest

from arsearch import InputError
from arsearch.evaluation.judgments import read_judgments
from arsearch.evaluation.runs import read_run, trec_line
from arsearch.evaluation.topics import parse_fields, read_topics

SUN, RIGHTS = "الطاقة الشمسية", "حقوق الإنسان، والطفل"


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.tsv", f"q1\t{SUN}\r\n\r\nq2\t{RIGHTS}\r\n"),
        ("t.txt", f"q1\t{SUN}\nq2\t{RIGHTS}"),
        ("t.tsv", f"Topics of 2020\n\nq1\t{SUN}\nq2\t{RIGHTS}"),
        ("t.csv", f'Topics;;\nQuery;Note;QID\n{SUN};x;q1\n"{RIGHTS}";;q2\n'),
        ("t.tsv", f"ref\twords\nq1\t{SUN}\nq2\t{RIGHTS}"),
        ("t.tsv", f"{SUN}\tq1\n{RIGHTS}\tq2"),
        ("t.tsv", f'q1\t"الطاقة\nالشمسية"\nq2\t{RIGHTS}'),
        ("t.csv", f"q1,{SUN}\nq2,{RIGHTS}\n"),
        ("t.jsonl", f'{{"_id": "q1", "text": "{SUN}"}}\n{{"qid": "q2", "query": "{RIGHTS}"}}\n'),
        (
            "topics",
            f"<top>\n<num> Number: q1\n<title> {SUN}\n<desc> Description: وصف\n</top>"
            f"<top><num>q2</num><title>{RIGHTS}</title></top>",
        ),
    ],
)
def test_every_layout_gives_the_same_topics(tmp_path, name, text, encoding):
    assert read_topics(saved(tmp_path, name, text, encoding)) == {"q1": SUN, "q2": RIGHTS}


def test_a_workbook_of_topics(tmp_path):
    book = openpyxl.Workbook()
    for row in (("qid", "query"), (1, SUN)):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_topics(tmp_path / "t.xlsx") == {"1": SUN}


def test_plain_lines_are_numbered_and_kept_whole(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f'السؤال\n\n1948, النكبة\n"{RIGHTS}\n'.encode())))
    assert read_topics(None) == {"1": "السؤال", "3": "1948, النكبة", "4": f'"{RIGHTS}'}


def test_a_first_topic_is_not_taken_for_a_header(tmp_path):
    topics = read_topics(saved(tmp_path, "t.tsv", f'first\tالنص\nsun\t"{SUN}\nlast\tقول"\n'))
    assert topics == {"first": "النص", "sun": f'"{SUN}', "last": 'قول"'}


@pytest.mark.parametrize(
    "text",
    [
        "Judged in 2020\nq1 0 d1 2\nq1  0\td2 0\n\nq2 Q0 d,3 -1\nq1 0 d1 2\n",
        "query-id\tcorpus-id\tscore\r\nq1\td1\t2.0\r\nq1\td2\t0.0e+00\r\nq2\td,3\t-1\r\n",
        "Judged in 2020\nq1\td1\t٢\nq1\td2\t0\nq2\td,3\t-1\n",
        'Grade,Doc ID,Query ID\n2,d1,q1\n0,d2,q1\n,,\n-1,"d,3",q2\n',
        '[{"query_id": "q1", "doc_id": "d1", "relevance": 2}, {"query_id": "q1", "doc_id": "d2", "relevance": 0},'
        ' {"query_id": "q2", "doc_id": "d,3", "relevance": -1}]',
    ],
)
def test_every_layout_gives_the_same_judgments(tmp_path, text):
    assert read_judgments(saved(tmp_path, "qrels", text)) == {"q1": {"d1": 2, "d2": 0}, "q2": {"d,3": -1}}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_topics, "q1\tأ\nq1\tب\n", "f:2: the topic id q1 is repeated"),
        (read_topics, "q1\tأ\nنص بلا رقم\n", "f:2: expected an id and a text"),
        (read_topics, "q1\tأ\tب\n", "f:1: the row has 3 cells"),
        (read_topics, '{"_id": "q1", "words": "أ"}', "f:1: no query or text field"),
        (read_topics, "q1\t" + "a" * 20_001, "f:1: the query is over the limit"),
        (read_topics, "\n", "no topics"),
        (read_judgments, "q1 0 d1 1\nq1 0 d1 0\n", "f:2: the query q1 already gives d1 the grade 1"),
        (read_judgments, "q1 0 d1 0.5\nq1 0 d2 1\n", "f:1: expected a query"),
        (read_judgments, "q1 0 d1 1\nq1 0 7\n", "f:2: expected a query"),
        (read_judgments, "", "no judgments"),
        (read_run, "q1 Q0 d1 1 nan x\n", "f:1: the score nan"),
        (read_run, "q1 Q0 d1 1 2\n", "f:1: expected query"),
        (read_run, "q1 Q0 d1 1 2 x\nq1 Q0 d1 2 1 x\n", "f:2: the document d1 is repeated"),
    ],
)
def test_a_fault_names_its_line(tmp_path, read, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, "f", text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "topics",
            "<top>\n<num> Number: AR1\n<title> أ\n<desc> Description:\nب\n<narr> Narrative:\nج\nد\n</top>"
            "<top><num>AR2<title>هـ<desc>و</top>",
        ),
        ("t.csv", "Topics\nID,Title,Description,Narrative\nAR1,أ,ب,ج د\nAR2,هـ,و,\n"),
    ],
)
def test_descriptions_and_narratives(tmp_path, name, text):
    path = saved(tmp_path, name, text)
    assert read_topics(path) == read_topics(path, ["title"]) == {"AR1": "أ", "AR2": "هـ"}
    assert read_topics(path, ["description"]) == {"AR1": "ب", "AR2": "و"}
    assert read_topics(path, parse_fields("Title+desc, narr")) == {"AR1": "أ . ب . ج د", "AR2": "هـ . و"}
    with pytest.raises(InputError, match="dsc"):
        read_topics(path, ["title", "dsc"])


def test_a_comment_is_no_judgment_and_only_ascii_spaces_part_a_run(tmp_path):
    assert read_judgments(saved(tmp_path, "qrels", "# round 2\n#q1 0 d1 0\nq1 0 d1 1\n")) == {"q1": {"d1": 1}}
    assert read_run(saved(tmp_path, "run", "q1 Q0 d\u00a01 7 0.5 x\n")) == {"q1": {"d%C2%A01": 0.5}}


def test_a_run_line_has_six_columns_and_its_exact_score():
    assert trec_line("q 1", "ملف\u00a0أ\n", 1, 0.5, "my run") == "q%201 Q0 ملف%C2%A0أ%0A 1 0.5 my%20run"
    scores = np.random.default_rng(0).lognormal(0, 5, 2000)
    assert [float(trec_line("q", "d", 1, score, "x").split()[4]) for score in scores] == list(scores)
