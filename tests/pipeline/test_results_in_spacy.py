"""Results in the rest of spaCy: JSON, retokenising, displaCy and evaluation."""

import json
import pickle

import pytest
import spacy
import srsly
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc, DocBin, Span

from kpx_spacy.tagger.gaps import member_tokens, set_gaps
from tests.pipeline.results import TEXTS, results
from tests.tagger.examples import labelled, small, toy_texts

ATTRS = ["phraseness", "keyness", "chunks_confidence"]


def located(spans):
    return [(span.start_char, span.end_char, span.text, span.label_) for span in spans]


@pytest.mark.parametrize("dumps", [json.dumps, srsly.json_dumps])
def test_scores_pass_through_json(nlp, dumps):
    doc = nlp(TEXTS[0])
    data = json.loads(dumps(doc.to_json(underscore=ATTRS)))
    for attr in ATTRS:
        assert data["_"][attr]
        for record, (span, score) in zip(data["_"][attr], doc._.get(attr), strict=True):
            place = {"text": span.text, "start": span.start_char, "end": span.end_char}
            assert record == place | {"score": pytest.approx(score, abs=1e-9)}
    again = Doc(nlp.vocab).from_json(data, validate=True)
    assert results(again) == pytest.approx(results(doc), abs=1e-9)


def test_docs_without_scores_pass_through_json(nlp):
    for doc, expected in ((nlp(""), []), (nlp.make_doc("No scores"), None)):
        again = Doc(nlp.vocab).from_json(doc.to_json(underscore=ATTRS))
        assert [again._.get(attr) for attr in ATTRS] == [expected] * 3


def test_json_leaves_the_lists_in_python_as_they_are(nlp):
    doc = nlp(TEXTS[0])
    ranked = doc._.phraseness
    data = doc.to_json(underscore=["phraseness"])
    assert not hasattr(ranked, "columns")
    assert ranked == doc._.phraseness == [(span, span._.phraseness) for span, _ in ranked]
    assert srsly.is_json_serializable(data["_"]["phraseness"])
    assert pickle.loads(pickle.dumps(data)) == json.loads(json.dumps(data))


def test_chunks_stay_on_their_words_when_the_user_merges_them(nlp):
    doc = nlp(TEXTS[0])
    before, confidences = located(doc.spans["chunks"]), list(doc._.chunks_confidence)
    expected = {span.text: score for span, score in confidences}
    with doc.retokenize() as retokenizer:
        for span in doc.spans["chunks"]:
            retokenizer.merge(span)
    assert located([doc.spans["chunks"][-1]]) == before[-1:]
    for copy in (doc, doc.copy(), Doc(nlp.vocab).from_bytes(doc.to_bytes())):
        assert located(copy.spans["chunks"]) == before
        assert {span[0].text: span._.chunks_confidence for span in copy.spans["chunks"]} == expected


def test_chunks_follow_a_merge_and_a_split_that_keep_the_length(nlp):
    doc = nlp("Oh. Ah. We cut the red tape. Today")
    before = [place for place in located(doc.spans["chunks"]) if place[0] > 3]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.split(doc[-1], ["To", "day"], heads=[(doc[-1], 1), (doc[-1], 1)])
    assert before
    assert located(doc.spans["chunks"])[-len(before) :] == before


def test_merge_chunks_makes_one_token_of_each(pipeline, tmp_path):
    nlp = pipeline("mlm_chunker")
    plain = nlp(TEXTS[0])
    nlp.add_pipe("merge_chunks")
    nlp.to_disk(tmp_path)
    doc = pickle.loads(pickle.dumps(spacy.load(tmp_path)))(TEXTS[0])
    assert (
        len(doc) == len(plain) - sum(len(span) - 1 for span in plain.spans["chunks"]) < len(plain)
    )
    assert results(doc) == pytest.approx(results(plain))
    assert not any(nlp.analyze_pipes()["problems"].values())


def test_merging_takes_the_longest_and_moves_every_group():
    nlp = spacy.blank("en")
    merge = nlp.add_pipe("merge_chunks", config={"spans_key": "units"})
    assert len(nlp("No group here")) == 3
    doc = nlp.make_doc("We act on behalf of New York")
    doc.spans["units"] = [doc[3:5], doc[2:5], doc[1:1]]
    doc.spans["places"] = [Span(doc, 5, 7, "CITY", kb_id="Q60", span_id="ny")]
    doc.spans["places"].attrs["source"] = source = object()
    assert [token.text for token in merge(doc)] == ["We", "act", "on behalf of", "New", "York"]
    assert [span.text for span in doc.spans["units"]] == ["on behalf of", "on behalf of", ""]
    [city] = doc.spans["places"]
    assert (city.text, city.label_, city.kb_id_, city.id_) == ("New York", "CITY", "Q60", "ny")
    assert doc.spans["places"].attrs == {"source": source}


def test_a_span_with_a_gap_is_not_merged_and_keeps_its_members():
    nlp = spacy.blank("en")
    doc = nlp.make_doc("By and large we took the red tape into account")
    doc.spans["idioms"] = [doc[0:3], doc[4:10], doc[6:8]]
    set_gaps(doc, "idioms", [[0, 1, 2], [4, 8, 9], [6, 7]])
    nlp.add_pipe("merge_chunks", config={"spans_key": "idioms"})(doc)
    members = [[token.text for token in member_tokens(span)] for span in doc.spans["idioms"]]
    assert members == [["By and large"], ["took", "into", "account"], ["red tape"]]


@pytest.mark.parametrize("key", ["chunks", "units", "sc"])
def test_the_accuracy_command_prints_an_f_score_for_any_key(pipeline, tmp_path, capsys, key):
    nlp = pipeline("mlm_chunker", spans_key=key)
    gold = nlp(TEXTS[0])
    n_found = len(gold.spans[key])
    gold.spans[key] = [gold.spans[key][0]]
    DocBin(docs=[gold]).to_disk(tmp_path / "gold.spacy")
    nlp.to_disk(tmp_path / "pipeline")
    evaluate(str(tmp_path / "pipeline"), tmp_path / "gold.spacy", silent=False)
    assert f"SPAN F {200 / (n_found + 1):.2f}" in " ".join(capsys.readouterr().out.split())


def test_another_components_scores_are_never_replaced(pipeline):
    nlp = pipeline("mlm_chunker")
    scorer = {"@scorers": "spacy.overlapping_labeled_spans_scorer.v1", "spans_key": "sc"}
    ruler = nlp.add_pipe("span_ruler", first=True, config={"spans_key": "sc", "scorer": scorer})
    ruler.add_patterns([{"label": "NOUN", "pattern": "nowhere"}])
    example = labelled(nlp, "We cut the red tape.", "sc")
    found = nlp(example.text)
    example.reference.spans["chunks"] = found.spans["chunks"].copy(example.reference)
    scores = nlp.evaluate([example])
    assert (scores["spans_chunks_f"], scores["spans_sc_f"]) == (1, 0)


def test_gold_under_another_key_is_pointed_out(pipeline):
    nlp = pipeline("mlm_chunker")
    with pytest.warns(UserWarning, match="Set its spans_key to one of: mwe"):
        assert (
            nlp.evaluate([labelled(nlp, "We cut the red tape.", "mwe")])["spans_chunks_f"] is None
        )


def test_training_is_scored_on_the_group_that_is_trained(tiny_model):
    nlp = spacy.blank("en")
    config = {"model": tiny_model(), "head": small(), "spans_key": "my_units"}
    nlp.add_pipe("phrase_tagger", config=config)
    examples = [labelled(nlp, text, "my_units") for text in toy_texts(4)]
    nlp.initialize(lambda: examples)
    weights = nlp.config["training"]["score_weights"]
    assert {name: weight for name, weight in weights.items() if weight} == {"spans_my_units_f": 1}
    assert nlp.evaluate(examples)["spans_my_units_f"] is not None
