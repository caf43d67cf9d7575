import pytest
import spacy
from spacy.tokens import Doc

from kpx_spacy.pipeline.sentences import read_words
from tests.pipeline.results import assert_same


def sentences(doc):
    words = read_words(doc)
    return [" ".join(words.words[part]) for part in words.sentence_slices()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We left! Why? No", ["It rained .", "We left !", "Why ?", "No"]),
        ("red\ntape and\r\nmore", ["red tape and more"]),
        ("Title\n\nText\r\n\r\nMore\n \t\nEnd", ["Title", "Text", "More", "End"]),
        ('He said "Go." "Now," I said.', ['He said " Go . "', '" Now , " I said .']),
        ("Dr. Lee paid 3.50 in the U.S. today", ["Dr. Lee paid 3.50 in the U.S. today"]),
        ("What?! (Really.) Yes", ["What ? !", "( Really . )", "Yes"]),
        ("\n\n  Late start.\n\n", ["Late start ."]),
        (" \n", []),
    ],
)
def test_rules_for_a_doc_without_sentences(text, expected):
    assert sentences(spacy.blank("en")(text)) == expected


def test_the_docs_own_sentences_win_but_a_blank_line_still_ends_one(nlp):
    words = ["a", ".", "b", " ", "c", "\n\n", "d"]
    doc = Doc(nlp.vocab, words, sent_starts=[1, -1, -1, 1, -1, -1, -1])
    assert sentences(doc) == ["a . b", "c", "d"]


def test_no_span_crosses_a_sentence(nlp):
    doc = nlp("We cut red\n\ntape. It rained")
    spans = [span for span, _ in doc._.phraseness + doc._.keyness] + list(doc.spans["chunks"])
    assert doc[5]._.phraseness_pieces
    assert not [span for span in spans if "\n" in span.text or ". " in span.text]


def test_a_sentence_is_scored_by_itself_with_its_whitespace_made_single_spaces(nlp):
    def values(doc):
        scored = [(span, score) for span, score in doc._.phraseness + doc._.keyness]
        scored += [(span, span._.chunks_confidence) for span in doc.spans["chunks"]]
        keys = [" ".join(span.text.split()) for span, _ in scored]
        return sorted((key, score) for key, (_, score) in zip(keys, scored, strict=True))

    plain = values(nlp("We cut the red tape"))
    wrapped = [
        pair for pair in values(nlp("Oh!\n\nWe  cut the\nred\ttape")) if pair[0][0] not in "O!"
    ]
    assert [text for text, _ in wrapped] == [text for text, _ in plain]
    assert_same(*(dict(enumerate(score for _, score in side)) for side in (wrapped, plain)))
