"""Chains of members, and a phrase_tagger that learns expressions with gaps."""

import json

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from kpx_spacy.tagger.architectures import build_idiom_head, build_span_head
from kpx_spacy.tagger.heads.chains import best_chains
from kpx_spacy.tagger.heads.link_head import LinkScores
from kpx_spacy.tagger.labels.gold import read_gold
from tests.tagger.examples import small


def scores_of(n_words, *chains):
    """Each chain comes with the membership of its words."""
    membership, opening = np.zeros(n_words), np.full(n_words, -9.0)
    steps = np.full((n_words, 6), -9.0)
    for members, probability in chains:
        membership[members], opening[members[0]] = probability, 0
        steps[members, np.diff(members, append=members[-1])] = 0
    return LinkScores(membership, opening, *np.zeros((2, n_words), dtype=int), steps)


def test_an_expression_may_stand_in_a_gap_but_not_cross_another():
    nested = scores_of(5, ([0, 3, 4], 0.9), ([1, 2], 0.8))
    assert [chain.members for chain in best_chains(nested, 0.5)] == [(0, 3, 4), (1, 2)]
    crossing = scores_of(4, ([0, 2], 0.8), ([1, 3], 0.9))
    assert [chain.members for chain in best_chains(crossing, 0.5)] == [(1, 3)]


def test_the_threshold_applies():
    assert not best_chains(scores_of(2, ([0, 1], 0.4)), 0.5)


@pytest.fixture
def gold_file(tmp_path):
    sentences = [
        (f"{who} blow {gap} off {end}".split(), len(gap.split()))
        for who in ("we", "they")
        for gap in ("", "people", "the boat", "some time")
        for end in ("", "and came")
    ]
    records = ({"words": words, "mwes": [{"tokens": [1, 2 + n]}]} for words, n in sentences)
    (path := tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


def started(gold_file, model, head):
    nlp = spacy.blank("en")
    nlp.add_pipe("phrase_tagger", config={"model": model, "head": head})
    docs, left_out = read_gold(gold_file, gaps=True, vocab=nlp.vocab)
    assert not left_out
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    fix_random_seed(0)
    nlp.initialize(lambda: examples)
    return nlp, examples


def test_phrase_tagger_learns_gaps(gold_file, tiny_model):
    head = {"@architectures": "kpx.LinkHead.v1", "width": 32}
    nlp, examples = started(gold_file, tiny_model(), head)
    optimizer = Adam(0.02)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    doc = nlp("they blow the boat off")
    [span] = doc.spans["chunks"]
    assert [token.text for token in span._.members] == ["blow", "off"]
    assert span._.chunks_confidence > 0.5


def test_a_head_without_links_is_not_taught_that_a_gap_belongs(gold_file, tiny_model, caplog):
    started(gold_file, tiny_model(), small())
    assert "12 of 16 training spans cannot be learnt" in caplog.text


def test_the_descriptions_that_saved_heads_hold_stay_as_they_are():
    assert [str(build().attrs["plan"]) for build in (build_span_head, build_idiom_head)] == [
        "SpanHead {'width': 128, 'lstm': True, 'max_words': 8} States(depths=(0.33, 0.5, 0.67)) 0",
        "LinkHead {'width': 192, 'lstm': True, 'reach': 16, 'n_roles': 6} "
        "States(depths=(0.33, 0.5, 0.67)) 0",
    ]
