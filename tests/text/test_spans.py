import numpy as np
import spacy
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.text.spans import Spans, all_spans

TEXT = read_words(spacy.blank("en")("a b c d ee. f g h"))


@given(st.lists(st.sets(st.integers(0, 8), min_size=1), min_size=1), st.sets(st.integers(0, 8)))
def test_a_span_with_gaps_holds_its_members_only(sets, flagged):
    masks = [sum(1 << word - min(own) for word in own) for own in sets]
    start, last = (np.array(list(map(edge, sets))) for edge in (min, max))
    spans = Spans(TEXT, start, last + 1, members=np.array(masks))
    flags = np.isin(np.arange(len(TEXT)), list(flagged))
    assert spans.any(flags).tolist() == [bool(own & flagged) for own in sets]
    assert spans.all(flags).tolist() == [own <= flagged for own in sets]
    assert spans.has_gap.tolist() == [len(own) <= max(own) - min(own) for own in sets]
    assert spans[np.array([0])].member_words()[0].tolist() == sorted(sets[0])


def test_spans_and_their_neighbours_stay_in_their_sentence():
    spans = Spans(TEXT, *all_spans(TEXT.starts_sentence, range(3, 4)))
    numbers = np.arange(len(TEXT)) + 1
    assert spans.start.tolist() == [0, 1, 2, 3, 6]
    assert spans.before(numbers).tolist() == [0, 1, 2, 3, 0]
    assert spans.after(numbers).tolist() == [4, 5, 6, 0, 0]
