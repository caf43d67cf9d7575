import pytest
import spacy

from kpx_spacy.idioms.shape import idiom_shape
from kpx_spacy.pipeline.sentences import read_words


@pytest.mark.parametrize(
    ("lang", "text", "members", "is_whole"),
    [
        ("en", "all said and done", [1, 2, 3], True),
        ("en", "all said and done", [1, 2], False),
        ("en", "change his tune", [0, 1], False),
        ("en", "a down-to-earth view", [1, 2, 3, 4, 5], True),
        ("en", "a down-to-earth view", [5, 6], False),
        ("en", "break (the) ice", [0, 1, 2, 4], False),
        ("de", "Er legt ein Wort ein", [1, 2, 3, 4], True),
        ("de", "Es muss vom Tisch sein", [2, 3, 4], True),
    ],
)
def test_stumps_and_halves_of_compounds_are_no_idioms(lang, text, members, is_whole):
    assert idiom_shape(read_words(spacy.blank(lang)(text)))(members) == is_whole
