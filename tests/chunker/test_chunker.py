import re
from itertools import combinations, pairwise

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.evaluate import evaluate
from spacy.tokens import DocBin, Span

from benchmarks.gold_chunks import at_best_threshold, is_gold, read_gold_sentences
from kpx_spacy.chunker import cascade, features
from kpx_spacy.chunker.candidates import find_candidates
from kpx_spacy.chunker.packing import VISIBLE_WORDS_BETWEEN, packed_probes
from kpx_spacy.mlm.alignment import Aligner, Sentence
from kpx_spacy.mlm.probes import masked_words, target_words
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.text.names import may_be_name
from tests.oracle import Oracle
from tests.pipeline.results import TEXTS


@pytest.fixture(scope="module")
def chunker(pipeline):
    return pipeline("mlm_chunker")


@pytest.fixture(scope="module")
def aligner(tiny_model):
    return Aligner(tiny_model("bert"))


def candidates(nlp, docs):
    batch = DocBatch(docs)
    prober = nlp.get_pipe("mlm_chunker").prober(batch)
    return find_candidates(batch.text, prober.alignment), prober.log_probs


def test_chunks_are_in_order_apart_and_carry_their_confidence(chunker):
    doc = chunker(" ".join(TEXTS))
    group = doc.spans["chunks"]
    assert len(group) > 5
    assert all(left.end <= right.start for left, right in pairwise(group))
    assert all(
        2 <= len(span) <= 5 and not (span[0].is_punct or span[-1].is_punct) for span in group
    )
    assert [span._.chunks_confidence for span in group] == list(group.attrs["scores"])
    assert all(0 < score < 1 for score in group.attrs["scores"])
    assert doc[0:1]._.chunks_confidence is None


def test_a_threshold_only_leaves_out_the_less_confident(chunker, pipeline):
    doc = chunker(TEXTS[2])
    everything = doc.spans["chunks"]
    threshold = float(np.median(everything.attrs["scores"])) - 1e-6
    strict = pipeline("mlm_chunker", threshold=threshold, spans_key="units")(TEXTS[2])
    expected = [span.text for span in everything if span._.chunks_confidence >= threshold]
    assert [span.text for span in strict.spans["units"]] == expected
    assert all(span._.units_confidence >= threshold for span in strict.spans["units"])
    assert list(strict.spans) == ["units"]


@pytest.mark.parametrize("lang", ["de", "tl", "xx"])
def test_languages_without_frequencies_or_stop_words_are_chunked(pipeline, lang):
    assert pipeline("mlm_chunker", lang=lang)("Sie lebt in Saus und Braus.").spans["chunks"]


@pytest.mark.parametrize(("lang", "expected"), [("en", [0, 2]), ("de", [])])
def test_a_german_nouns_capital_marks_no_name(pipeline, lang, expected):
    nlp = pipeline("mlm_chunker", lang=lang)
    spans, _ = candidates(nlp, [nlp.make_doc("Wert des Jahres")])
    assert np.flatnonzero(may_be_name(spans.text)).tolist() == expected


def test_the_evidence_is_the_plain_models_under_the_same_masks(chunker, tiny_model):
    doc = chunker.make_doc("They sail a boat on behalf of the people")
    spans, log_probs = candidates(chunker, [doc])
    oracle = Oracle(tiny_model("roberta"), doc)
    expected = [oracle.p(word, range(word % 5, len(doc), 5)) for word in range(len(doc))]
    assert cascade.probe_words(spans, log_probs) == pytest.approx(np.log2(expected), abs=1e-3)
    two = spans[np.isin(spans.start * 10 + spans.length, [2, 63])]
    expected = [[oracle.p(word, [0, 1, 6, 7, 8]) for word in ends] for ends in ([0, 1], [6, 8])]
    assert cascade.probe_spans(two, log_probs) == pytest.approx(np.log2(expected), abs=1e-3)


@given(st.data())
def test_packed_windows_are_masked_whole_with_visible_words_around(aligner, data):
    sizes = data.draw(st.lists(st.integers(1, 70), min_size=1, max_size=3))
    sentence = np.repeat(np.arange(len(sizes)), sizes)
    alignment = aligner.align([Sentence(["red"] * size, [True] * size) for size in sizes])
    places = st.tuples(st.integers(0, sum(sizes) - 1), st.integers(1, 5))
    windows = [
        (start, length)
        for start, length in data.draw(st.sets(places, min_size=5, max_size=40))
        if len(set(sentence[start : start + length])) == 1 and start + length <= sum(sizes)
    ]
    probes = packed_probes(*np.array(windows, dtype=int).reshape(-1, 2).T, alignment)
    for (start, length), pair in zip(windows, probes, strict=True):
        masked = masked_words(pair[:1])[0]
        near = masked[
            (masked >= start - VISIBLE_WORDS_BETWEEN)
            & (masked < start + length + VISIBLE_WORDS_BETWEEN)
        ]
        assert near.tolist() == list(range(start, start + length))
        assert target_words(pair).tolist() == [start, start + length - 1]
        assert len(set(sentence[masked])) == 1


def test_a_sentence_takes_few_passes(pipeline):
    nlp = pipeline("mlm_chunker", family="bert")
    engine = nlp.get_pipe("mlm_chunker").models["model"].engine
    before = engine.n_passes
    doc = nlp("They sail a boat on behalf of the people and we cut the red tape at the same time")
    assert engine.n_passes - before < 0.6 * len(doc)


@given(st.integers(0, 1000), st.floats(0, 1))
def test_a_span_is_left_out_only_for_a_better_one(chunker, seed, threshold):
    spans, _ = candidates(chunker, [chunker.make_doc(TEXTS[0])])
    scores = np.random.default_rng(seed).random(len(spans))
    covered = [
        set(range(first, last + 1)) for first, last in zip(spans.start, spans.last, strict=True)
    ]
    chosen = spans.best_without_overlap(scores, threshold).tolist()
    assert not any(covered[a] & covered[b] for a, b in combinations(chosen, 2))
    for index, score in enumerate(scores):
        is_beaten = any(
            covered[index] & covered[other] and scores[other] > score for other in chosen
        )
        assert (index in chosen) == (score >= threshold and not is_beaten)


@given(st.integers(0, 1000))
def test_rivals_match_a_comparison_of_all_pairs(chunker, seed):
    spans, _ = candidates(chunker, [chunker.make_doc(TEXTS[0])])
    rng = np.random.default_rng(seed)
    spans = spans[rng.random(len(spans)) < 0.5]
    values = rng.normal(size=len(spans))
    covered = [set(range(a, b + 1)) for a, b in zip(spans.start, spans.last, strict=True)]
    relations = {
        "around": lambda own, other: own < other,
        "inside": lambda own, other: own > other,
        "across": lambda own, other: own & other and own - other and other - own,
    }
    for relation, best in spans.best_rivals(values).items():
        assert best.tolist() == [
            max([0, *values[[bool(relations[relation](own, other)) for other in covered]]])
            for own in covered
        ]


def test_the_weights_fit_the_features_and_hold_no_expression(chunker):
    spans, _ = candidates(chunker, [chunker.make_doc(TEXTS[0])])
    alone, whole = -np.ones(len(spans.text)), -np.ones((len(spans), 2))
    weights, extra = cascade.read_weights(), {cascade.INTERCEPT, cascade.EARLIER_STAGE}
    for fitted, named in [
        (weights.surface, features.surface_features(spans)),
        (weights.masked_words, features.masked_word_features(spans, alone)),
        (weights.masked_span, features.masked_span_features(spans, alone, whole, whole[:, 0])),
    ]:
        assert sorted(fitted.keys() - extra) == sorted(name for name, _ in named)
    words = {kind for kind in weights.word_kinds if not re.fullmatch("-[a-z]{2}", kind)}
    assert words <= chunker.Defaults.stop_words
    assert "CC BY-SA" in weights.credit


def test_spacy_evaluate_counts_exact_spans_whatever_their_labels(chunker, tmp_path):
    found = list((doc := chunker(TEXTS[2])).spans["chunks"])
    gold = chunker.make_doc(doc.text)
    right = [Span(gold, span.start, span.end, "VID") for span in found[:2]]
    gold.spans["chunks"] = [*right, gold[0:7]]
    DocBin(docs=[gold, chunker.make_doc("Not annotated at all.")]).to_disk(tmp_path / "gold.spacy")
    chunker.to_disk(tmp_path / "pipeline")
    scores = evaluate(str(tmp_path / "pipeline"), tmp_path / "gold.spacy", spans_key="chunks")
    assert scores["spans_chunks_p"] == pytest.approx(2 / len(found))
    assert scores["spans_chunks_r"] == pytest.approx(2 / 3)
    assert scores["spans_chunks_f"] == pytest.approx(4 / (len(found) + 3))
    assert chunker.config["training"]["score_weights"]["spans_chunks_f"] == 1


@pytest.fixture
def gold_file(tmp_path):
    words = ["We", "cut", "the", "red", "tape", "and", "blow", "it", "off", "."]
    mwes = [{"tokens": tokens} for tokens in ([3, 4], [6, 8], [1], [0, 1, 2])]
    record = {"words": words, "spaces": [True] * len(words), "mwes": mwes}
    # Annotators disagree, which leaves every stage something to learn.
    srsly.write_jsonl(path := tmp_path / "gold.jsonl", [record] * 20 + [record | {"mwes": []}])
    return path


def test_the_best_threshold_is_found_on_contiguous_expressions(chunker, gold_file):
    docs = read_gold_sentences(gold_file, chunker.vocab)[:1]
    assert [span.text for span in docs[0].spans["chunks"]] == ["red tape", "We cut the"]
    spans, _ = candidates(chunker, docs)
    given_scores = {(5, 2): 0.9, (3, 2): 0.8, (2, 3): 0.7, (0, 2): 0.6}
    scores = np.array(
        [given_scores.get(key, 0) for key in zip(spans.start, spans.length, strict=True)]
    )
    assert is_gold(spans, DocBatch(docs)).sum() == 2
    assert at_best_threshold(spans, scores, DocBatch(docs)) == pytest.approx((0.5, 0.5, 0.5, 0.8))


def test_the_script_fits_weights_that_find_its_gold(chunker, gold_file, tiny_model, tmp_path):
    from scripts.fit_chunker import main

    main(gold_file, tmp_path / "weights.json", model=tiny_model("roberta"))
    weights = cascade.read_weights(tmp_path / "weights.json")
    spans, log_probs = candidates(chunker, read_gold_sentences(gold_file, chunker.vocab)[:1])
    scores = cascade.confidences(spans, log_probs, weights)
    chosen = spans[spans.best_without_overlap(scores, weights.threshold)]
    assert sorted(zip(chosen.start, chosen.length, strict=True)) == [(0, 3), (3, 2)]


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "We cut the red tape on behalf of New York.", {"red tape", "New York"}),
        ("de", "Das Projekt ist ihm ein Dorn im Auge.", {"Dorn im Auge"}),
    ],
)
def test_the_default_models_find_well_known_units(lang, text, expected):
    nlp = spacy.blank(lang)
    nlp.add_pipe("mlm_chunker")
    doc = nlp(text)
    found = {span.text for span in doc.spans["chunks"]}
    assert expected <= found
    assert len(found) <= len(expected) + 1
