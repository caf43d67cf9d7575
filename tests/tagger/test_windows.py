import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy.mlm.loading import load_tokenizer
from kpx_spacy.tagger.windows import fitting_windows

VOCAB = spacy.blank("en").vocab


@given(st.lists(st.text("ab.é机😀", min_size=1, max_size=6), max_size=60))
def test_every_word_is_in_a_window_that_fits_the_model(tiny_model, words):
    [windows] = fitting_windows([Doc(VOCAB, words)], max_bytes=40)
    assert {token.i for window in windows for token in window} == set(range(len(words)))
    tokenize = load_tokenizer(tiny_model()).tokenize
    assert all(len(tokenize(window.text)) <= 40 for window in windows)


def test_windows_overlap_and_pass_a_giant_word():
    [windows] = fitting_windows([Doc(VOCAB, ["abcd"] * 10 + ["x" * 99, "end"])], max_bytes=40)
    bounds = [(window.start, window.end) for window in windows]
    assert bounds[:2] == [(0, 8), (6, 10)] and bounds[-2:] == [(10, 11), (11, 12)]
