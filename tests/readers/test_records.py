import csv
import datetime
import io

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.readers import CorpusReader
from kpx_spacy.text.documents import Document

ONE, TWO = "The first speech was long, and dull.", "The second one was rather better."


def test_json_metadata_is_flat_text(read):
    line = (
        '{"id": 5, "text": "Hi \\ud83d", "year": 2001.0, "ok": true, "none": null,'
        ' "tags": ["a", "b"], "user": {"name": "Al"}, "meta": {"party": "Green"}}'
    )
    meta = {"year": "2001", "ok": "true", "tags": "a|b", "user.name": "Al", "party": "Green"}
    assert read("c.jsonl", line)[0] == [Document("5", "Hi \ufffd", meta)]


@pytest.mark.parametrize("bad", ['{"text": "cut', '{"body": "x"}', "[1]", '{"text": {"a": 1}}'])
def test_a_broken_json_line(read, bad):
    content = f'{{"text": "One."}}\n\n{bad}\n{{"text": "Two."}}\n'
    with pytest.raises(KpxError, match=r"c\.jsonl, line 3: .*--skip-bad"):
        read("c.jsonl", content)
    documents, log = read("c.jsonl", content, skip_bad=True)
    assert [document.content for document in documents] == ["One.", "Two."]
    assert [record.line for record in log.skipped] == [3]


@pytest.mark.parametrize(
    "table",
    [
        f'ID, Text \n1,"{ONE}"\n2,{TWO}',
        f'Speeches\n\nExported:,today\nid,party,speech\n1,A,"{ONE}"\n,,\n2,B,{TWO}\n\n',
        f"id;speech\n1;{ONE}\n2;{TWO}",
        f"text\n{ONE}\n{TWO}",
        f"speech\n{ONE}\n{TWO}",
        f"{ONE}\n{TWO}",
        f"politics;{ONE}\nsport;{TWO}",
        f',content,speech\n0,text,"{ONE}"\n1,video,{TWO}',
        f"id|text\n1|{ONE}\nid|text\n2|{TWO}\n3|",
    ],
)
def test_the_text_column_is_found(texts, table):
    assert texts("c.csv", table) == [ONE, TWO]


def test_an_unclear_text_column_must_be_named(texts):
    table = f"Question;Full Answer\n{ONE};{TWO}\n"
    with pytest.raises(KpxError, match=r"'Question' or 'Full Answer'.*--text-column"):
        texts("c.csv", table)
    assert texts("c.csv", table, text_column="full_answer") == [TWO]
    with pytest.raises(KpxError, match="no column 'reply', only 'Question', 'Full Answer'"):
        texts("c.csv", table, text_column="reply")


@pytest.mark.parametrize("bad", ["2,a comma, unquoted", '2,"never closed', "2"])
def test_a_broken_row_costs_no_other_row(read, bad):
    table = f'id,text\n1,"Two\nlines"\n{bad}\n3,Plain\n4,"Quoted"\n'
    with pytest.raises(KpxError, match=r"c\.csv, line 4: "):
        read("c.csv", table)
    assert [document.id for document in read("c.csv", table, skip_bad=True)[0]] == ["1", "3", "4"]


def test_tab_separated_files_may_quote_nothing(texts):
    cells = ['"Hello," she said.', '"Never closed', "Plain", 'Closed here"', '"Open to the end']
    assert texts("c.tsv", "id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells)) == cells


@given(
    cells=st.lists(st.text('ab ,;|"\n=ü', min_size=1).map("x{}x".format), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t|"),
)
def test_what_a_spreadsheet_writes_comes_back(texts, cells, delimiter):
    table = io.StringIO()
    rows = [["id", "text", "year"], *([1, cell, 2001] for cell in cells)]
    csv.writer(table, delimiter=delimiter).writerows(rows)
    assert texts("c.csv", table.getvalue(), verbatim=True) == cells


def test_a_cell_may_hold_a_book(texts):
    book = "A line, and more.\n" * 20_000 + "End."
    assert texts("c.csv", f'title,novel\nOne,"{book}"\nTwo,"{book}"') == [book, book]


def test_workbook_sheets_and_typed_cells(read):
    documents, log = read(
        "c.xlsx",
        {
            "Notes": [["These notes are about the corpus, and not part of it."]],
            "Old": [["year", "date", "text"], [2001, datetime.datetime(2001, 9, 30), ONE]],
            "New": [["TEXT"], [TWO]],
        },
    )
    assert documents == [
        Document("c.xlsx#1", ONE, {"sheet": "Old", "year": "2001", "date": "2001-09-30"}),
        Document("c.xlsx#2", TWO, {"sheet": "New"}),
    ]
    assert "'Notes'" in log.passed_over[0].reason


def test_parquet_metadata(tmp_path):
    columns = {"body": [ONE, None], "year": [2001.0, 2.5], "meta": [{"party": "A"}, None]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "c.parquet")
    reader = CorpusReader(tmp_path / "c.parquet")
    assert list(reader) == [Document("c.parquet#1", ONE, {"year": "2001", "party": "A"})]
    assert reader.log.left_out == {"empty documents": 1}


def test_swissdox(read):
    documents, log = read(
        "export.tsv",
        "id\tpubtime\tmedium_code\thead\tsubhead\tcontent\n"
        "9\t2020-03-01 00:00:00+01\tXY\tRat &amp; Tat\t\t<tx><ld><p>Der Vor\xadspann</p></ld>"
        "<p><au>A. Autor</au></p><zt>Titel</zt>"
        "<p>Siehe<a href='x'>hier</a>und (<a>da</a>).</p></tx>",
    )
    assert documents[0].content == "Rat & Tat\n\nDer Vorspann\n\nTitel\n\nSiehe hier und (da)."
    assert documents[0].meta.items() >= {"date": "2020-03-01", "year": "2020"}.items()
    assert (documents[0].id, log.left_out["author lines"]) == ("9", 1)


@pytest.mark.parametrize(
    ("table", "n_documents"),
    [
        (
            "east;the mill is shut today\nwest;we walked to the old mill\nsouth;nobody came at all",
            3,
        ),
        ("the mill is shut today\nwe walked to the old mill\nnobody came at all", 3),
        ("east,Is the mill shut?\nwest,We walked to the old mill.\neast,Nobody came at all.", 3),
        (
            "东,今天磨坊关门了没有人来\n西,我们一起走到了那座很老的磨坊那里去看看\n南,今天下午根本没有任何人到这里来过",
            3,
        ),
        ("case,Tell us about your visit\n1,we walked to the old mill\n2,nobody came at all", 2),
        ("region,Tell us about your visit\neast,we walked to the mill\nwest,nobody came at all", 2),
        ("r1,quite fine\nr2,we walked to the old mill\nr10,nobody came at all", 3),
        ("How was your visit?\nwe walked to the old mill\nnobody came at all", 2),
        (f"words as spoken\n{TWO * 3}\n{TWO * 4}", 2),
    ],
)
def test_a_first_row_is_a_header_only_if_it_is_unlike_the_others(texts, table, n_documents):
    assert len(texts("c.csv", table)) == n_documents
