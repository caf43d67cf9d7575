"""`keyphrase_ranker` as a spaCy component, and on hard inputs, with every method."""

import json
import math
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.registry import all_methods, register_method
from tests.keyphrases.documents import BY_WORDS_ALONE, METHODS, STORY, entries, scores, tagged

TEXTS = ["We cut the red tape, and more red tape.", "He got cold feet on a boat."]
ODD = ["", " ", "\n", "tea", "of the", "tea tea tea", "Carbon tax", "\u200b", "tape, " * 3]
MESSY = "can't stop.Now (e.g., U.S.). [MASK] </s> co\u00adop\u200b 😀 cafe\u0301 " + "\r\n" * 1000


def test_every_built_in_method_is_tested():
    assert set(METHODS) <= set(all_methods())


@pytest.mark.parametrize("method", METHODS)
def test_odd_texts_in_a_batch_harm_nothing(ranker, method):
    nlp = ranker(method, diversity=0.3)
    texts = [TEXTS[0], *ODD, MESSY, "ab" * 2000 + " cold feet", TEXTS[1]]
    docs = dict(zip(texts, nlp.pipe(texts), strict=True))
    for text in TEXTS:
        assert scores(docs[text]) == pytest.approx(scores(nlp(text)), rel=1e-3, abs=1e-5)
    assert all(math.isfinite(score) for doc in docs.values() for score in scores(doc).values())
    assert [docs[text]._.keyphrases for text in ("", " ", "\n", "of the")] == [[]] * 4
    assert entries(docs["tea tea tea"]) == [("tea", [(0, 3), (4, 7), (8, 11)])]
    assert entries(docs["Carbon tax"]) == [("Carbon tax", [(0, 10)])]
    assert list(scores(docs[texts[-2]])) == ["cold feet"]


@pytest.mark.parametrize("method", METHODS)
def test_a_long_text_is_read_to_its_end(ranker, method):
    nlp = ranker(method)
    doc = nlp(tagged("It rained/V. " * 400 + "Quantum/N annealing/N works/V."))
    assert [keyphrase.spans[0].text for keyphrase in doc._.keyphrases] == ["Quantum annealing"]
    [word] = nlp("word " * 1500)._.keyphrases
    assert (word.text, len(word.spans)) == ("word", 1500)


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"promptrank", *BY_WORDS_ALONE}))
def test_the_models_work_grows_in_proportion_to_the_text(ranker, monkeypatch, method):
    nlp, sizes = ranker(method), []
    forward = nlp.get_pipe("keyphrase_ranker").models["encoder"].engine.forward
    run = forward.states
    monkeypatch.setattr(forward, "states", lambda b, n: sizes.extend(map(np.size, b)) or run(b, n))

    def work(n_sentences):
        sizes.clear()
        nlp(tagged(" ".join(f"The boat{n:03}/N has red/A tape/N." for n in range(n_sentences))))
        return sum(sizes)

    assert 0 < work(240) <= 4.4 * work(60)


@pytest.mark.parametrize("family", ["roberta", "xmod", "modernbert"])
@pytest.mark.parametrize("method", ["default", "sifrank", "mderank", "attentionrank"])
def test_other_encoders_serve_too(ranker, family, method):
    doc = ranker(method, family)("red tape, more red tape")
    assert entries(doc) == [("red tape", [(0, 8), (15, 23)])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Red Tape\nBoat sail", {"Red Tape", "Boat sail"}),
        ("red\r\ntape of the state\nBoat\tsail", {"red tape", "state", "Boat", "sail"}),
    ],
)
def test_a_heading_or_a_tab_ends_a_phrase_but_a_wrapped_line_does_not(ranker, text, expected):
    assert set(scores(ranker()(text))) == expected


def test_the_best_come_first_and_top_n_cuts(ranker):
    everything = scores(ranker()(tagged(STORY)))
    assert list(everything.values()) == sorted(everything.values(), reverse=True)
    assert list(scores(ranker(top_n=2)(tagged(STORY)))) == list(everything)[:2]


def test_the_default_prefers_early_frequent_and_rare_phrases(ranker):
    nlp = ranker()

    def score(text, phrase):
        return scores(nlp(tagged(text)))[phrase]

    plain = score("red/A tape/N , , , ,", "red tape")
    assert score(", , , , red/A tape/N", "red tape") < plain
    assert score("red/A tape/N , red/A tape/N ,", "red tape") - plain == pytest.approx(
        0.7 * math.log(2)
    )
    assert score("ferric/A tape/N , , , ,", "ferric tape") > plain
    assert score("red/A tape/N of , , ,", "red tape") < plain
    assert score("tape/N , , , , ,", "tape") < plain


def test_keyphrases_pass_through_json(ranker):
    doc = ranker()(TEXTS[0])
    data = json.loads(json.dumps(doc.to_json(underscore=["keyphrases"])))
    by_text = {record["text"]: record["spans"] for record in data["_"]["keyphrases"]}
    assert by_text["red tape"] == [{"start": 11, "end": 19}, {"start": 30, "end": 38}]
    again = Doc(doc.vocab).from_json(data)
    assert (entries(again), scores(again)) == (entries(doc), scores(doc))


def test_keyphrases_are_a_span_group_for_displacy(ranker):
    nlp = ranker()
    doc = nlp(ranker(top_n=1)(" ".join(TEXTS)))
    group = doc.spans["keyphrases"]
    places = sorted(place for _, own in entries(doc) for place in own)
    assert [(span.start_char, span.end_char) for span in group] == places
    for span, rank, score in zip(group, group.attrs["ranks"], group.attrs["scores"], strict=True):
        assert span.text in [own.text for own in doc._.keyphrases[rank - 1].spans]
        assert score == doc._.keyphrases[rank - 1].score
    page = spacy.displacy.render(doc, style="span", options={"spans_key": "keyphrases"})
    assert page.count("KEYPHRASE") == len(group) > 2


def test_anothers_span_group_is_left_alone(ranker):
    nlp = ranker()
    doc = nlp.make_doc(TEXTS[0])
    doc.spans["keyphrases"] = [doc[:2]]
    assert [span.text for span in nlp(doc).spans["keyphrases"]] == ["We cut"]
    assert doc._.keyphrases


def test_results_survive_serialisation_and_are_never_wrong(ranker):
    nlp = ranker()
    doc = nlp(TEXTS[0])
    [from_bin] = DocBin(store_user_data=True, docs=[doc]).get_docs(nlp.vocab)
    for copy in (Doc(nlp.vocab).from_bytes(doc.to_bytes()), from_bin, doc.copy()):
        assert (entries(copy), scores(copy)) == (entries(doc), scores(doc))
    assert doc[3:].as_doc(copy_user_data=True)._.keyphrases is None
    assert nlp.make_doc(TEXTS[0])._.keyphrases is None
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:4])
    assert dict(entries(doc))["red tape"] == [(30, 38)]


@pytest.mark.parametrize("method", ["default", "promptrank"])
def test_a_saved_or_pickled_pipeline_gives_the_same(ranker, tmp_path, method):
    nlp = ranker(method, stop_phrases=["boats"])
    expected = scores(nlp(TEXTS[1]))
    assert list(expected) == ["got cold feet"]
    nlp.to_disk(tmp_path)
    gone = {"components.keyphrase_ranker.model": "/nowhere"}
    for copy in (spacy.load(tmp_path, config=gone), pickle.loads(pickle.dumps(nlp))):
        assert scores(copy(TEXTS[1])) == pytest.approx(expected)


@pytest.mark.skipif(sys.platform != "linux", reason="Spawning takes long; pickling covers it.")
def test_several_processes_give_the_same(ranker):
    nlp = ranker()
    expected = [entries(nlp(text)) for text in TEXTS]
    assert list(map(entries, nlp.pipe(TEXTS, n_process=2, batch_size=1))) == expected


@register_method("test-length")
def by_length(documents, encoder):
    for document in documents:
        yield [math.nan if phrase == "fault" else len(phrase) for phrase in document.phrases]


def test_a_user_can_add_a_method_and_a_fault_costs_one_doc(ranker):
    nlp = ranker("test-length")
    assert scores(nlp("tea, red tape")) == {"red tape": 8, "tea": 3}
    with pytest.raises(KpxError, match="one finite score per phrase"):
        nlp("fault")
    nlp.set_error_handler(spacy.util.ignore_error)
    assert [doc.text for doc in nlp.pipe(["tea", "fault", "tape"])] == ["tea", "tape"]


def test_the_config_lists_the_defaults():
    config = spacy.util.load_config(Path(__file__).parents[2] / "configs" / "keyphrases.cfg")
    listed = config["components"]["keyphrases"]
    defaults = spacy.blank("en").get_factory_meta(listed.pop("factory")).default_config
    assert listed.items() <= defaults.items()


def test_two_rankers_need_two_names(ranker, tiny_model):
    nlp, config = ranker(), {"model": tiny_model("bert"), "method": "rva"}
    with pytest.raises(KpxError, match="already sets"):
        nlp.add_pipe("keyphrase_ranker", "second", config=config)
    nlp.add_pipe("keyphrase_ranker", "second", config=config | {"attr": "by_rva"})
    doc = nlp("red tape")
    assert doc._.by_rva[0].text == doc._.keyphrases[0].text
    assert doc._.by_rva[0].score != doc._.keyphrases[0].score


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "magic"}, "Unknown keyphrase method 'magic'.*embedrank"),
        ({"top_n": 0}, "top_n must be at least 1"),
        ({"max_words": 0}, "max_words must be at least 1"),
        ({"diversity": 1.5}, "from 0 to 1"),
        ({"encoder": "other"}, "Only promptrank"),
        ({"model": "/nowhere"}, "no such folder"),
    ],
)
def test_mistakes_are_explained(ranker, settings, message):
    with pytest.raises(KpxError, match=message):
        ranker(**settings)


def test_promptrank_refuses_an_encoder(ranker, tiny_model):
    with pytest.raises(KpxError, match="not a T5 model"):
        ranker("promptrank", model=tiny_model("bert"))("red tape")
