"""What spaCy promises of any component, within one process."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.pipeline import masked_model_pipe
from tests.pipeline.results import COMPONENTS, TEXTS, assert_same, results


@pytest.fixture
def requests(monkeypatch):
    """Each call of an engine, as the engine and its probes."""
    calls, log_probs = [], Engine.log_probs

    def spy(engine, alignment, probes):
        calls.append((engine, probes))
        return log_probs(engine, alignment, probes)

    monkeypatch.setattr(Engine, "log_probs", spy)
    return calls


@pytest.mark.parametrize("batch_size", [1, 2, 100])
def test_a_batch_gives_what_each_text_gives_alone(nlp, batch_size):
    for text, doc in zip(TEXTS, nlp.pipe(TEXTS, batch_size=batch_size), strict=True):
        assert_same(doc, nlp(text))


@pytest.mark.parametrize("component", COMPONENTS)
def test_a_batch_reaches_the_model_together(pipeline, requests, component):
    list(pipeline(component).pipe(TEXTS * 5))
    assert 1 <= len(requests) <= 2


def test_long_documents_make_short_batches(pipeline, monkeypatch):
    monkeypatch.setattr(masked_model_pipe, "_TOKENS_PER_BATCH", 20)
    texts = iter(TEXTS[:1] * 10)
    next(pipeline("mlm_chunker").pipe(texts))
    assert len(list(texts)) == 8


def test_the_doc_is_otherwise_unchanged(nlp):
    doc = nlp(TEXTS[0])
    assert not doc.has_annotation("SENT_START")
    parts = ["user_data", "spans", "strings"]
    assert doc.to_dict(exclude=parts)["array_body"].tolist() == (
        nlp.make_doc(TEXTS[0]).to_dict(exclude=parts)["array_body"].tolist()
    )
    assert not Doc.has_extension("phrases")
    assert not any(nlp.analyze_pipes()["problems"].values())


def test_components_share_one_copy_of_a_model(nlp):
    phraseness, keyness, chunker = (nlp.get_pipe(name).models for name in COMPONENTS)
    assert phraseness["model"].engine is keyness["background"].engine is chunker["model"].engine
    assert keyness["foreground"].engine is not keyness["background"].engine


@pytest.mark.parametrize("order", [1, -1])
def test_no_window_is_scored_twice_within_a_doc(pipeline, tiny_model, requests, order):
    nlp = pipeline(*COMPONENTS[::order])
    config = {"model": tiny_model("roberta"), "precision": "fp32", "measure": "ideal"}
    nlp.add_pipe("mlm_phraseness", "ideal", config=config | {"attr": "ideal", "max_words": 4})
    doc = nlp(TEXTS[0])
    shared = nlp.get_pipe("ideal").models["model"].engine
    windows = [np.unique(probes >> 5) for engine, probes in requests if engine is shared]
    assert len(np.unique(np.concatenate(windows))) == sum(map(len, windows))
    requests.clear()
    before = results(doc)
    assert results(nlp(doc)) == before
    assert not requests


def test_company_changes_no_result(nlp, pipeline):
    alone = [results(pipeline(component)(TEXTS[0])) for component in COMPONENTS]
    assert_same(nlp(TEXTS[0]), alone[0] | alone[1] | alone[2])


def test_phraseness_can_keep_to_a_span_group(nlp, pipeline):
    only = pipeline("mlm_phraseness", spans_key="mine")
    docs = [only.make_doc(text) for text in ("Nothing here.", "We  cut the red tape. It rained.")]
    doc = docs[1]
    doc.spans["mine"] = [doc[4:6], doc[4:6], doc[0:4], doc[2:3], doc[5:8], doc[2:7]]
    list(only.pipe(docs))
    everything = nlp(doc.text)
    assert docs[0]._.phraseness == []
    assert {span.text: score for span, score in doc._.phraseness} == pytest.approx(
        {"red tape": everything[4:6]._.phraseness, "We  cut the": everything[0:4]._.phraseness},
        abs=1e-5,
    )


def test_attr_lets_two_scorers_share_a_pipeline(pipeline, tiny_model):
    nlp = pipeline("mlm_phraseness")
    config = {"model": tiny_model("roberta"), "precision": "fp32", "measure": "pmi", "attr": "pmi"}
    nlp.add_pipe("mlm_phraseness", "second", config=config)
    doc = nlp(TEXTS[1])
    assert doc[2:4]._.pmi == pytest.approx(
        pipeline("mlm_phraseness", measure="pmi")(TEXTS[1])[2:4]._.phraseness, abs=1e-4
    )
    assert doc[2:4]._.phraseness != doc[2:4]._.pmi
    assert doc[2]._.pmi_pieces == doc[2]._.phraseness_pieces


@pytest.mark.parametrize("component", COMPONENTS)
def test_two_components_may_not_write_the_same_name(pipeline, component):
    nlp = pipeline(component)
    config = {k: v for k, v in nlp.get_pipe_config(component).items() if k != "factory"}
    remedy = "spans_key" if component == "mlm_chunker" else "attr"
    with pytest.raises(KpxError, match=f'already sets.*"{remedy}"'):
        nlp.add_pipe(component, "second", config=config)
    nlp.replace_pipe(component, component, config=config)
    assert results(nlp(TEXTS[0]))


def test_another_packages_extension_is_left_alone(pipeline):
    Span.set_extension("taken", default=7)
    try:
        with pytest.raises(KpxError, match=r"Span\._\.taken is already in use"):
            pipeline("mlm_keyness", attr="taken")
        assert spacy.blank("en")("a")[:]._.taken == 7
    finally:
        Span.remove_extension("taken")


def test_pieces_can_be_inspected(pipeline):
    doc = pipeline("mlm_phraseness", family="bert")("cold  fog")
    assert [token._.phraseness_pieces for token in doc] == [["cold"], None, ["f", "##o", "##g"]]


@pytest.mark.parametrize("component", COMPONENTS)
def test_only_the_doc_at_fault_reaches_the_error_handler(pipeline, monkeypatch, component):
    nlp = pipeline(component)
    pipe, failures = nlp.get_pipe(component), []
    expected, annotate = [nlp(TEXTS[0]), nlp(TEXTS[2])], pipe.annotate

    def fragile(batch):
        if any("cold" in doc.text for doc in batch.docs):
            raise RuntimeError("too cold")
        annotate(batch)

    monkeypatch.setattr(pipe, "annotate", fragile)
    with pytest.raises(RuntimeError, match="too cold"):
        list(nlp.pipe(TEXTS))
    nlp.set_error_handler(lambda name, _, docs, error: failures.append((name, docs[0].text)))
    for doc, alone in zip(nlp.pipe(TEXTS), expected, strict=True):
        assert_same(doc, alone)
    assert results(nlp(TEXTS[1])) == {}
    assert failures == [(component, TEXTS[1])] * 2


def test_docs_keep_their_results_as_bytes_and_copies(nlp):
    doc = nlp(TEXTS[0])
    [from_bin] = (
        DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    )
    for copy in (Doc(nlp.vocab).from_bytes(doc.to_bytes()), from_bin, doc.copy()):
        assert results(copy) == results(doc)
        assert copy[4]._.phraseness_pieces == doc[4]._.phraseness_pieces
        assert list(copy.spans["chunks"].attrs["scores"]) == list(
            doc.spans["chunks"].attrs["scores"]
        )


def test_scores_stay_on_their_words_after_retokenising(nlp):
    doc = nlp("We cut the red tape today.")
    before = results(doc)
    confidences = {span.text: span._.chunks_confidence for span in doc.spans["chunks"]}
    chunks = list(doc.spans["chunks"])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[4], ["to", "day"], heads=[(doc[4], 1), doc[3]])
    assert doc[2:4]._.phraseness == before["phraseness 11-19 red tape"]
    assert doc[0:1]._.keyness == before["keyness 0-6 We cut"]
    assert doc[4:5]._.keyness is None
    scores = {key: value for key, value in results(doc).items() if not key.startswith("chunk")}
    assert scores.items() < before.items()
    # spaCy leaves older Spans where they were, on other words.
    assert all(span._.chunks_confidence == confidences.get(span.text) for span in chunks)
    again = Doc(nlp.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc])
    assert_same(nlp(doc), nlp(again))


@pytest.mark.filterwarnings(r"ignore:\[W102\]")
def test_a_doc_with_another_text_has_no_scores(nlp):
    doc = nlp("red tape red tape")
    part = doc[1:].as_doc(copy_user_data=True)
    for other in (part, doc[1:].as_doc(), Doc.from_docs([nlp("Oh"), doc]), nlp.make_doc("a b")):
        assert other._.phraseness is other._.keyness is other[:2]._.phraseness is None
        assert other[:2]._.chunks_confidence is other[0]._.phraseness_pieces is None
    assert_same(nlp(part), nlp("tape red tape"))


def test_memory_zones_leave_nothing_stale(nlp):
    with nlp.memory_zone():
        inside = results(nlp("Zesty quokkas got cold feet."))
    with nlp.memory_zone():
        assert_same(nlp("Zesty quokkas got cold feet."), inside)
