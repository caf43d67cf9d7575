"""`kpx idiom-data`."""

import pytest
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

from kpx_spacy.cli import app
from kpx_spacy.errors import KpxError
from kpx_spacy.tagger.idioms.training_data import idiom_data
from tests.tagger.idioms.toy import idioms, toy_texts, write_dictionary

NOUNS = ["boat", "rope", "fence", "lamp", "door", "bell", "wheel", "stone", "brick", "candle"]


def test_an_entry_gets_few_sentences_whatever_their_order(tmp_path):
    texts, dictionary = toy_texts(), write_dictionary(tmp_path)
    first, second = (
        idiom_data(t, dictionary, per_entry=5, lang="en") for t in (texts, texts[::-1])
    )
    assert [doc.text for doc in first.docs] == [doc.text for doc in second.docs]
    found = [idiom for doc in first.docs for idiom in idioms(doc)]
    assert found.count(("took for granted", "take something for granted")) == 5
    assert found.count(("red tape", "red tape")) == 5
    assert any(not doc.spans["idioms"] for doc in first.docs)


def test_examples_are_matched_and_literal_sentences_are_not(tmp_path):
    (examples := tmp_path / "examples.txt").write_text("Red tape slows us.\nNothing here.\n")
    (literal := tmp_path / "literal.txt").write_text("Seal it with red tape.\n")
    files = {"examples": examples, "literal": literal}
    data = idiom_data(["Hello."], write_dictionary(tmp_path), per_entry=1, lang="en", **files)
    assert {doc.text: len(doc.spans["idioms"]) for doc in data.docs} == {
        "Red tape slows us.": 1,
        "Seal it with red tape.": 0,
    }
    assert data.left_out == {"examples that hold no entry": 1}


def run(tmp_path, texts, entries, *options):
    (corpus := tmp_path / "corpus.txt").write_text(" ".join(texts))
    arguments = ["idiom-data", corpus, "--dictionary", write_dictionary(tmp_path, entries)]
    arguments += ["--lang", "en", "--out", tmp_path / "train.spacy", *options]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_no_sentence_with_a_held_out_idiom_is_trained_on(tmp_path):
    texts = [f"We kicked the {a} and kicked the {b}." for a in NOUNS for b in NOUNS]
    entries = [f"kick the {noun}" for noun in NOUNS]
    run(tmp_path, texts, entries, "--held-out", tmp_path / "dev.spacy", "--share", 0.4)
    train, dev = (
        [{entry for _, entry in idioms(doc)} for doc in DocBin().from_disk(path).get_docs(Vocab())]
        for path in (tmp_path / "train.spacy", tmp_path / "dev.spacy")
    )
    seen = set().union(*train)
    assert seen and dev and all(entries - seen for entries in dev)


def test_a_dictionary_that_matches_nothing_is_an_error(tmp_path):
    with pytest.raises(KpxError, match="Found no phrase"):
        run(tmp_path, toy_texts(), ["spill the beans"])
    assert not (tmp_path / "train.spacy").exists()
