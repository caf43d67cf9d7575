import re
from collections import Counter

import openpyxl
import pandas as pd
import pytest
import spacy
import srsly
from spacy.tokens import Doc

from kpx_spacy import KpxError, rank_corpus
from kpx_spacy.report.exports import export, ruler_patterns
from tests.report.hostile import FORMULAS, documents

COUNTS = {"phraseness": "count-pmi", "lists": ["phrases"], "min_count": 1}


def tagged(patterns, texts, lang="en"):
    nlp = spacy.blank(lang)
    nlp.add_pipe("span_ruler").add_patterns(patterns)
    return Counter(span.id_ for doc in nlp.pipe(texts) for span in doc.spans["ruler"])


def frequencies(table):
    return dict(zip(table["phrase"], table["frequency"], strict=True))


def test_the_workbook_holds_each_list_with_its_text_as_text(results, tmp_path):
    export(results, tmp_path / "all.xlsx")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["Phrases", "Key phrases", "Patterns", "Duplicates", "Methods"]
    for sheet, table in zip(book, results.tables().values(), strict=False):
        header, *rows = sheet.values
        saved = pd.DataFrame(rows, columns=header)
        assert list(header) == list(table.columns)
        assert frequencies(saved) == frequencies(table)
        assert saved["score"].tolist() == pytest.approx(table["score"].tolist())
        assert {cell.data_type for cell in sheet["B"]} == {"s"}
    assert set(FORMULAS[1:]) <= {cell.value for cell in book["Phrases"]["B"]}
    assert f"{results.run['corpus']['words']:,} words" in book["Methods"]["B1"].value


def test_text_that_looks_like_the_workbooks_own_markup_stays_text(tmp_path):
    words = ["<r>", "_x0041_", "\x01", "</r>"]
    doc = Doc(spacy.blank("en").vocab, words)
    results = rank_corpus([doc], tmp_path / "out", punctuation=True, **COUNTS)
    export(results, tmp_path / "all.xlsx")
    saved = pd.read_excel(tmp_path / "all.xlsx", engine="calamine")["phrase"].tolist()
    assert saved == results.phrases["phrase"].tolist()
    assert " ".join(words) in saved


@pytest.mark.parametrize("name", ["phrases", "keyphrases", "patterns"])
def test_a_blank_pipeline_finds_the_listed_frequencies(results, tmp_path, name):
    export(results, tmp_path / "patterns.jsonl", lists=[name])
    patterns = list(srsly.read_jsonl(tmp_path / "patterns.jsonl"))
    found = tagged(patterns, [document.content for document in documents()])
    listed = frequencies(results.table(name))
    assert found == {phrase: listed[phrase] for phrase in found} != {}
    # A ruler sees whole tokens, and the tokenizer leaves these words glued to others.
    assert all(re.search("SUM|A1|document|onerror|title|src", row) for row in listed.keys() - found)


def test_patterns_match_new_text_but_not_across_a_blank_line(results):
    found = tagged(ruler_patterns(results), ["RED  TAPE, red\r\ntape and red\n\ntape"])
    assert found["red tape"] == 2 * 2  # as a phrase and as a key phrase


def test_an_idioms_patterns_leave_its_gap_open(idioms):
    texts = ["Took it for granted", "We take all of this for granted", "I took it. For granted"]
    assert tagged(ruler_patterns(idioms), texts) == {"take for granted": 2}


def test_patterns_keep_german_case_and_use_the_blank_tokens(tmp_path):
    texts = ["Auf dem E-Weg ist er", "Er ist auf dem E-Weg", "Sie ist weg", "Da ist Weg"]
    vocab = spacy.blank("de").vocab
    docs = [Doc(vocab, text.split()) for text in [*texts, "Wie geht's dir?"]]
    results = rank_corpus(docs, tmp_path, names=True, **COUNTS)
    found = tagged(ruler_patterns(results), [doc.text for doc in docs], "de")
    assert found == frequencies(results.phrases)
    assert (found["Auf dem"], found["ist weg"], found["geht's dir?"]) == (2, 1, 1)


def test_only_an_identical_file_is_replaced(results, tmp_path):
    path = tmp_path / "top.xlsx"
    export(results, path, top=3)
    before = path.read_bytes()
    export(results, path, top=3)
    with pytest.raises(KpxError, match="exists"):
        export(results, path, top=4)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_text_too_long_for_a_cell_is_pointed_out(tmp_path, caplog):
    results = rank_corpus([f"red {'x' * 40_000}"], tmp_path, lang="en", **COUNTS)
    export(results, tmp_path / "long.xlsx")
    assert "Row 2 of the sheet Phrases has a text that is cut short" in caplog.text
