import logging

import numpy as np
import pandas as pd
import pytest
import spacy

from kpx_spacy import Document, KpxError
from kpx_spacy.pipeline.language import load_language

GERMAN = (
    "Die Regierung hat am Montag ein neues Gesetz beschlossen, das vielen ein Dorn im Auge ist. "
)
ENGLISH = "The government passed a new law on Monday, which is a thorn in the side of many people. "
PARTIES = [
    Document("1", "red tape here", {"party": "Red", "year": "2001"}),
    Document("2", "red tape there too", {"party": "Red", "year": "2010"}),
    Document("3", "cold feet", {"party": "Blue", "year": "2002"}),
    Document("4", "a boat we sail on", {"party": "Green", "year": "2003"}),
]


def detected(*texts):
    nlp, documents = load_language(None, None, (Document("", text) for text in texts))
    assert [document.content for document in documents] == list(texts)
    return nlp.lang


def test_the_language_is_detected_and_logged(caplog):
    with caplog.at_level(logging.INFO, "kpx_spacy"):
        assert detected(GERMAN) == "de"
    assert "Language: de" in caplog.text
    assert detected(*[ENGLISH] * 300) == "en"
    assert detected(ENGLISH * 6, *[GERMAN * 6] * 20) == "de"


def test_docs_of_two_languages_are_refused():
    with pytest.raises(KpxError, match=r"mixes languages \(en and de\)"):
        detected(spacy.blank("en")(ENGLISH), spacy.blank("de")(GERMAN))


def test_a_background_in_another_language_is_pointed_out(rank, caplog):
    rank([ENGLISH], background=[GERMAN], lang=None, lists="keyphrases", keyness="llr")
    assert "100% of the background is in de" in caplog.text


def test_a_mixed_corpus_is_not_scored_by_one_model_in_silence():
    with pytest.raises(KpxError, match=r"mixes languages \(en and de\)"):
        detected(ENGLISH * 12, GERMAN * 8)


@pytest.mark.parametrize(
    ("options", "foreground_words", "background_words"),
    [
        ({"where": "party=Red"}, 7, 7),
        ({"where": ["party=Red", "year=2000..2005"]}, 3, 11),
        ({"where": "party=Red", "background_where": "party=Blue"}, 7, 2),
        ({"background_where": "party=Green"}, 9, 5),
        ({"where": "party=Red", "background": ["one two three"]}, 7, 3),
    ],
)
def test_subcorpora(rank, options, foreground_words, background_words):
    run = rank(iter(PARTIES), phraseness="count-pmi", **options).run
    assert run["corpus"]["words"] == foreground_words
    assert run["background"]["words"] == background_words


def test_dispersion_by_a_field(counted):
    # "red tape" is all in the party that has half of the words.
    assert counted(PARTIES, dispersion_by="Party").loc["red tape", "dp"] == pytest.approx(0.5)
    assert counted(PARTIES, dispersion_by="party").loc["red tape", "documents"] == 2


def test_a_broken_record_stops_the_run_before_any_model_work(rank, tmp_path):
    path = tmp_path / "corpus.jsonl"
    path.write_text('{"text": "red tape"}\n{"text": \n{"text": "more red tape"}\n')
    with pytest.raises(KpxError, match=r"corpus\.jsonl, line 2"):
        rank(path, model="no/such-model")
    results = rank(path, skip_bad=True, phraseness="count-pmi")
    assert results.run["corpus"]["documents"] == 2
    assert "line 2" in " ".join(results.run["reading_notes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "gpu"}, "Unknown device 'gpu'"),
        ({"precision": "int8"}, "Unknown precision 'int8'"),
        ({"stop_list": "absent.txt"}, "no file or folder at absent.txt"),
        ({"background": "absent.txt"}, "no file or folder at absent.txt"),
        ({"min_cout": 3}, "Unknown setting 'min_cout'. Is it min_count"),
        ({"lists": []}, "Name one or more lists"),
        ({"min_count": 2.5}, "min_count cannot be 2.5.*integer"),
    ],
)
def test_a_wrong_setting_is_refused_before_the_corpus_is_read(rank, options, message):
    texts = iter(["red tape"])
    with pytest.raises(KpxError, match=message):
        rank(texts, **options)
    assert list(texts) == ["red tape"]


def test_a_wrong_model_is_refused_before_the_counting(rank, tmp_path, monkeypatch):
    monkeypatch.delattr("kpx_spacy.corpus.lists.phrases.ranking.rank")
    with pytest.raises(KpxError, match="no such folder"):
        rank(["red tape"], model=tmp_path / "absent")


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (pd.DataFrame({"text": ["red tape"]}), "A DataFrame is no corpus"),
        ({"first text": "red tape"}, "A dict is no corpus"),
        ("", "The path is empty"),
        (None, "A NoneType is no corpus"),
        (pd.Series(["red tape", 1.5]), "Item 2 is a float"),
        ([Document("a", b"red tape")], "Item a is a bytes"),
        pytest.param("A text that is no path " * 50, "no file or folder", id="text"),
    ],
)
def test_what_is_no_corpus_is_refused(rank, corpus, message):
    with pytest.raises(KpxError, match=message):
        rank(corpus)


def test_documents_from_python_are_cleaned_like_those_of_a_file(counted):
    documents = [
        Document(1, "red\0tape \ud83d", {"year": np.int64(2020)}),
        Document(2, "cold feet", {"year": 2021}),
    ]
    table = counted(documents, where="year=2020")
    assert set(table.index) == {"red tape", "tape \ufffd", "red tape \ufffd"}


def test_a_frequency_list_is_read_in_the_named_encoding(rank, tmp_path):
    path = tmp_path / "list.tsv"
    path.write_text("word\tfrequency\nřeka\t7\nťuká\t5\nles\t3\n", encoding="cp1250")
    options = {"background": path, "encoding": "cp1250", "lists": "keyphrases", "keyness": "llr"}
    assert rank(["řeka"], **options).keyphrases.set_index("phrase").loc["řeka", "f2"] == 7
    with pytest.raises(KpxError, match="Leave out --background-where"):
        rank(PARTIES, background_where="party=Red", **options)


def test_a_columns_empty_cells_are_empty_texts(counted):
    column = pd.Series(["red tape", None, float("nan"), pd.NA, "red tape"])
    assert counted(column).loc["red tape", "frequency"] == 2
