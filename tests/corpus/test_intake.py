import logging

import pytest

from kpx_spacy import Document, KpxError
from kpx_spacy.corpus.language import load_language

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
