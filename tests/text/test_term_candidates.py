import numpy as np
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.text.spans import Spans, all_spans
from kpx_spacy.text.term_candidates import (
    is_well_formed,
    longest_runs,
    reach,
    term_pattern,
    well_formed_lengths,
)

VOCAB = spacy.blank("xx").vocab


@given(
    st.text("NNNAALJDP.", min_size=1, max_size=30),
    st.sampled_from(["en", "de", "fr"]),
    st.integers(1, 8),
)
def test_candidates_are_the_spans_that_match_and_hold_a_document_s_runs(classes, lang, max_words):
    text = read_words(Doc(VOCAB, [f"w{n}" for n in range(len(classes))]), lang)
    lengths = well_formed_lengths(text, np.array(list(classes)), max_words)
    spans = Spans(text, *all_spans(text.starts_sentence, range(1, 10)))
    found = spans[is_well_formed(spans, lengths)]
    expected = [
        (start, end)
        for start, end in zip(spans.start, spans.end, strict=True)
        if end - start <= max_words and term_pattern(lang, loose=True).fullmatch(classes[start:end])
    ]
    assert list(zip(found.start, found.end, strict=True)) == expected
    assert set(longest_runs(text, classes, max_words)) <= set(expected)
    for start, end, furthest in zip(
        spans.start, spans.end, reach(lengths)[spans.start], strict=True
    ):
        assert (end <= furthest) == any(a <= start and end <= b for a, b in expected)
