"""The quick ways through a text's spellings, beside the plain ones."""

import spacy
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.pipeline.sentences import read_words

NLP = spacy.blank("en")
PIECES = ["real", "Real", "time", "TCP", "ǅ", "中", "3", "é", "-", "-", "/", " ", " ", ". ", "\n\n"]
texts = st.lists(st.sampled_from(PIECES)).map(lambda pieces: read_words(NLP("".join(pieces))))


@given(texts)
def test_whole_compounds_are_their_parts_joined(text):
    expected = []
    for word, continues in zip(text.words, text.continues_compound, strict=True):
        expected.append(expected.pop() + word if continues else word)
    whole = text.with_whole_compounds()
    assert whole.words == whole.column("text").tolist() == expected
    assert sorted(whole.forms) == sorted(set(expected))


@given(texts)
def test_passing_over_plain_words_changes_no_fact(text):
    assert text.has_capital.tolist() == [word != word.lower() for word in text.words]
    assert text.has_letter.tolist() == [any(map(str.isalpha, word)) for word in text.words]
