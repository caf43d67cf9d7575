"""The shipped heads on the real encoders."""

from pathlib import Path

import pytest
import spacy
from spacy.training import Example

from benchmarks.idioms import marked_sentences
from tests.tagger.idioms.toy import idioms

pytestmark = pytest.mark.pretrained

SENTENCES = Path(__file__).parents[3] / "benchmarks/idiom_sentences"


def tagger(lang, **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("idiom_tagger", config=config)
    return nlp


@pytest.mark.parametrize("lang", ["en", "de"])
def test_idioms_are_told_from_literal_uses(lang):
    nlp = tagger(lang)
    references = marked_sentences(SENTENCES / f"{lang}.tsv", nlp)
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in references])
    assert scores["spans_idioms_f"] > 0.85
    assert scores["spans_idioms_citation_acc"] > 0.75


def test_english_citation_forms():
    doc = tagger("en")("He lost his temper when she spilled the beans about the deal.")
    assert [form for _, form in idioms(doc)] == ["lose one's temper", "spill the beans"]


def test_a_language_with_no_head_of_its_own():
    doc = tagger("fr")("Le ministre a finalement jeté l'éponge.")
    assert [form for _, form in idioms(doc)] == ["jeter l'éponge"]
