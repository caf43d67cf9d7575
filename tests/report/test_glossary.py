"""`kpx export --accepted`."""

import csv

import openpyxl
import pytest
import spacy
import srsly
from lxml import etree
from spacy.tokens import Doc
from typer.testing import CliRunner

from kpx_spacy import Document, KpxError, rank_corpus
from kpx_spacy.cli import app

SENTENCES = [
    "Talks took place .",
    "The long talks on the new harbour wall take place in the old town hall today .",
    "Votes take place on hot air .",
    "Nobody likes red tape",
    "We cut red tape",
]
NOTE = '=1+1 <b>"so"</b>, \x01'
TAKE_PLACE = ["phrases", "take place", "take place | took place", "3", "3"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out, vocab = tmp_path_factory.mktemp("glossary"), spacy.blank("en").vocab
    corpus = [
        Document(f"d{n}", Doc(vocab, text.split(), lemmas=text.replace("took", "take").split()))
        for n, text in enumerate(SENTENCES)
    ]
    rank_corpus(corpus, out, phraseness="count-pmi", lists="phrases", group_by="lemma", min_count=2)
    (out / "decisions.tsv").write_text(
        "list\tphrase\tdecision\tnote\n"
        f"phrases\ttook place\taccept\t{NOTE}\nphrases\tred tape\treject\t\n"
        "phrases\thot air\taccept\t\nphrases\tcold feet\taccept\tfrom another corpus\n"
    )

    def export(name, *options):
        command = ["export", str(out), "--accepted", "--out", str(out / name), *options]
        CliRunner().invoke(app, command, catch_exceptions=False)
        return out / name

    return export


def test_csv_has_forms_counts_notes_and_an_example_even_for_phrases_that_are_no_row(exported):
    with exported("glossary.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["list", "phrase", "forms", "frequency", "documents", "note", "example", "source"],
            [*TAKE_PLACE, f"'{NOTE}", SENTENCES[1], "d1"],
            ["phrases", "hot air", "hot air", "1", "1", "", SENTENCES[2], "d2"],
            ["phrases", "cold feet", "", "0", "0", "from another corpus", "", ""],
        ]


def test_a_note_in_the_workbook_is_text(exported):
    book = openpyxl.load_workbook(exported("glossary.xlsx"))
    assert book.sheetnames == ["Glossary", "Methods"]
    row = book["Glossary"][2]
    assert [str(cell.value) for cell in row[:5]] == TAKE_PLACE
    assert row[5].data_type == "s" and row[5].value.startswith(NOTE[:-1])


def test_tbx_has_an_entry_for_each_phrase_and_a_term_for_each_form(exported):
    entries = etree.parse(exported("glossary.tbx")).xpath("/martif/text/body/termEntry")
    terms = [entry.xpath("langSet[@xml:lang='en']/tig/term/text()") for entry in entries]
    assert terms == [["take place", "took place"], ["hot air"], ["cold feet"]]
    assert entries[0].xpath(".//descrip[@type='context']/text()") == [SENTENCES[1]]
    notes = [NOTE.replace("\x01", "�"), "3 occurrences in 3 documents"]
    assert entries[0].xpath(".//note/text()") == notes


def test_the_ruler_finds_what_was_accepted_and_nothing_else(exported):
    nlp = spacy.blank("en")
    nlp.add_pipe("span_ruler").add_patterns(list(srsly.read_jsonl(exported("ruler.jsonl"))))
    doc = nlp("It took place despite red tape and Cold feet.")
    assert [span.id_ for span in doc.spans["ruler"]] == ["take place", "cold feet"]


def test_nothing_accepted_is_an_error(exported):
    with pytest.raises(KpxError, match="accepts no row of these lists"):
        exported("none.csv", "--lists", "patterns")
