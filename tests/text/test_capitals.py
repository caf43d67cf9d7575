"""Letter case by language, text in capitals, and the names that capitals show."""

import pytest
import spacy

from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.text.general_language import listed_frequencies
from kpx_spacy.text.languages import described_languages, language_data
from kpx_spacy.text.names import is_name

COUNTS = {"lists": "keyphrases", "keyness": "tf-idf", "min_count": 1, "model": None}


@pytest.mark.parametrize(
    ("lang", "text", "word"),
    [
        ("tr", "Irmak taştı. Bu ırmak uzun. O IRMAK derin. Ve irmak yok.", "ırmak"),
        ("tr", "İpek güzel. Bu ipek yeni. O İPEK eski.", "ipek"),
        ("az", "İl bitdi. Bu il yaxşı. O İL pis.", "il"),
        ("de", "Die Straße ist lang. DIE STRASSE IST NASS. Eine Straße endet.", "Straße"),
        ("el", "Η θάλασσα λάμπει. ΘΑΛΑΣΣΑ ΚΑΙ ΦΩΣ. Θάλασσα παντού.", "θάλασσα"),
        ("fr", "Une école ferme. ECOLE A VENDRE. École ouverte.", "école"),
    ],
)
def test_a_word_is_one_type_in_any_case(rank, lang, text, word):
    results = rank([text], lang=lang, **COUNTS)
    rows = results.keyphrases.query("words == 1 and frequency == 3")
    assert len(rows) == 1
    assert len(results.kwic(word)) == len(results.kwic(word, by="form")) == 3


@pytest.mark.parametrize("case", [str.upper, str.title, str])
def test_capitals_or_headlines_leave_the_phrases_as_they_are(counted, case):
    texts = ["The night train left our station early", "We took the night train back home"]
    table = counted([case(text) for text in texts], min_count=2)
    assert sorted(table.index.str.lower()) == ["night train", "the night", "the night train"]


def test_a_name_is_known_in_capitals_by_the_rest_of_the_corpus(counted):
    table = counted(["We met Marta there", "THEN MARTA LEFT THE ROOM"], names=True)
    assert table.loc["MARTA LEFT", "is_name"] and not table.loc["THE ROOM", "is_name"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Then I met Marta at NATO HQ in the US", "Marta NATO HQ US"),
        ("They said DO NOT ENTER to Marta", "Marta"),
        ("Please DON'T go", ""),
    ],
)
def test_names_without_a_corpus(text, names):
    words = read_words(spacy.blank("en")(text))
    assert " ".join(words.column("text")[is_name(words)]) == names


def test_every_languages_file_loads():
    assert {language_data(lang).stemmer for lang in described_languages()} > {"german", None}


def test_croatian_has_frequencies_under_another_code():
    assert listed_frequencies("hr", "small")["je"] > 0.01
