import pytest
import spacy
from spacy.tokens import DocBin
from typer.testing import CliRunner

from kpx_spacy.cli import app
from kpx_spacy.errors import KpxError
from kpx_spacy.tagger.labels import silver
from kpx_spacy.tagger.labels.silver import silver_docs

# Enough other words for "great" to be no close partner of any one.
FILLER = [f"It was great {a}{b} to them." for a in "bcdfg" for b in ("ax", "ix", "ox", "ux")]
TEXTS = [
    "Of course we met Ada Mary Lovelace at the wine bar, by far the best wine  bar.",
    "They had great food, and more great food. We came back to a quiet village.",
    "Five Star Place Of Course",
    *FILLER,
]
RANKING = ["of course", "by far", "the best"]


def labels(docs, key="chunks"):
    return [span.text for doc in docs for span in doc.spans[key]]


def test_ranked_phrases_names_and_repeats_are_phrases_and_doubtful_spans_are_nothing():
    docs = silver_docs(TEXTS, RANKING, top=2, lang="en")
    assert labels(docs) == [
        *("Of course", "Ada Mary Lovelace", "wine bar", "by far", "wine  bar"),
        "Of Course",
    ]
    negatives = set(labels(docs, "chunks_negatives"))
    assert {"great food", "course we", "we met Ada"} <= negatives
    assert not {"quiet village", "came back", "the best", *labels(docs)} & negatives


def test_the_end_of_the_ranking_gives_negatives():
    docs = silver_docs(TEXTS, [*RANKING, "quiet village"], lang="en")
    assert "quiet village" in labels(docs, "chunks_negatives")


def test_german_capitals_are_no_names():
    docs = silver_docs(
        ["Dann gab er dem Mann Brot und ging nach wie vor."], ["nach wie vor"], lang="de"
    )
    assert labels(docs) == ["nach wie vor"]


def test_a_long_text_is_cut_between_sentences_and_at_the_limit(monkeypatch):
    text = "We were of course there. " * 100
    docs = silver_docs(["", text], ["of course"], lang="en")
    assert len(docs) == 6 and "".join(doc.text for doc in docs) == text.strip()
    assert labels(docs) == ["of course"] * 100
    monkeypatch.setattr(silver, "MAX_CHARACTERS", 250)
    assert len(labels(silver_docs([text, text], ["of course"], lang="en"))) == 10


def test_a_corpus_without_spans_is_refused():
    with pytest.raises(KpxError, match="no sentence of two words"):
        silver_docs(["Yes", "No"], RANKING, lang="en")


def test_the_command_reads_a_ranked_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("It is of course by far the best.")
    (tmp_path / "p.tsv").write_text("rank\tphrase\n1\tBy far\n2\tof course\n", "utf-8-sig")
    command = "silver a.txt --phrases p.tsv --out o.spacy --lang en"
    CliRunner().invoke(app, command, catch_exceptions=False)
    docs = list(DocBin().from_disk("o.spacy").get_docs(spacy.blank("en").vocab))
    assert labels(docs) == ["by far"]
