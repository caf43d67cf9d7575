import openpyxl
import pytest

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.links import read_citations, read_edges

EDGES = [("wind farm", "énergie"), ("Paris, Texas", "town")]


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.tsv", "wind farm\ténergie\nParis, Texas\ttown\n", "utf-8"),
        ("a.txt", "My graph\r\n\r\nwind farm\ténergie\r\nParis, Texas\ttown", "utf-16"),
        ("a.csv", 'Source,Target,Weight\nwind farm,énergie,1\n,,\n"Paris, Texas",town,2', "utf-8"),
        ("a.csv", "Links\nid;TO;FROM\n1;énergie; wind farm\n2;town;Paris, Texas\n", "utf-8-sig"),
        ("a.csv", "subject|predicate|object\nwind farm|in|énergie\nParis, Texas|a|town", "utf-8"),
    ],
)
def test_edges_as_people_save_them(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert list(read_edges(tmp_path / name)) == EDGES


def test_edges_in_a_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Links"], ["head", "tail"], *EDGES]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(read_edges(tmp_path / "a.xlsx")) == EDGES


@pytest.mark.parametrize("content", ["", "wind\nfarm\n", "wind\tpart of\tweather\n"])
def test_an_unclear_graph_is_refused(tmp_path, content):
    (tmp_path / "a.tsv").write_text(content)
    with pytest.raises(KpxError, match=r'a\.tsv.*"source" and "target"'):
        list(read_edges(tmp_path / "a.tsv"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Export\n\nCiting ID;Cited ID;Context\n7;b;As they show.\n;;\n;c;It fails.\n"),
        (
            "a.jsonl",
            '{"citing": 7, "cited": "b", "context": "As they show."}\n'
            '{"cited": "x", "context": " "}\n{"cited": "c", "context": "It fails."}\n',
        ),
    ],
)
def test_citations_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    found = list(read_citations(tmp_path / name))
    assert found == [({"7", "b"}, "As they show."), ({"c"}, "It fails.")]


def test_a_context_needs_a_document(tmp_path):
    (tmp_path / "a.csv").write_text("paper,context\n1,As they show.\n")
    with pytest.raises(KpxError, match='"cited" or "citing"'):
        list(read_citations(tmp_path / "a.csv"))
