import pytest

from kpx_spacy.text.lexicon import Lexicon


@pytest.mark.parametrize(
    ("lang", "words", "lemmas"),
    [
        ("en", "getting got beans me us best n't 3rd", "get get bean me us best n't 3rd"),
        ("de", "Tore Toren nimmt die im Weg weg SPÖ", "Tor Tor nehmen die im Weg weg SPÖ"),
        ("fr", "prennent la les chevaux", "prendre la les cheval"),
        ("xx", "getting Tore", "getting Tore"),
    ],
)
def test_open_classes_have_lemmas_without_a_tagger(lang, words, lemmas):
    assert list(map(Lexicon(lang).lemma, words.split())) == lemmas.split()


def test_a_lemma_has_its_words_case():
    assert [Lexicon("en", "keep").lemma(word) for word in ("Houses", "houses")] == [
        "House",
        "house",
    ]
    assert Lexicon("de", "lower").lemma("toren") == "tor"
