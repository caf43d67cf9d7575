"""The published heads for key phrases: each learns, keeps spaCy's contract and uses its input."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import spacy
import torch
from spacy.language import Language
from thinc.api import Adam, fix_random_seed
from typer.testing import CliRunner

from kpx_spacy.annotation.annotating import annotate_documents
from kpx_spacy.cli import app
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.readers import CorpusReader
from kpx_spacy.tagger import clues, rows
from kpx_spacy.tagger.heads import tnt_kid_head
from kpx_spacy.tagger.heads.head import NO_PHRASE, Lesson
from kpx_spacy.tagger.heads.phraseformer_head import PhraseformerHead, edge_pmi
from kpx_spacy.tagger.heads.pointer_head import PointerHead
from kpx_spacy.tagger.heads.rivals_head import phrase_facts, word_uses
from kpx_spacy.tagger.heads.sasake_head import edges
from tests.pipeline.results import TEXTS, assert_same, results
from tests.tagger.examples import BIO, CNN, SPAN, f_score, labelled, small, toy_texts, trained
from tests.tagger.test_contract import HARD_TEXTS
from tests.tagger.test_heads import text_of

NAMES = ["JointLayer", "Dake", "Phraseformer", "Hyper", "Sasake", "TntKid", "Pointer", "Visual"]


def head(name, **settings):
    if name == "Mixed":
        alike = {"depths": [0.5, 1.0], "context_words": 256}
        members = {own: head(own, **alike) for own in ("Hyper", "Phraseformer", "Visual")}
        return {"@architectures": "kpx.MixedHead.v1", "heads": members}
    own = {"pretraining_steps": 2} if name == "TntKid" else {}
    return small(f"kpx.{name}Head.v1", **own | settings)


@Language.component("chain_parser")
def chain_parser(doc):
    """Each word depends on the one before it."""
    if len(doc):
        steps = np.full(len(doc), -1)
        steps[0] = 0
        relations = np.full(len(doc), doc.vocab.strings.add("dep"))
        doc.from_array(["HEAD", "DEP"], np.stack([steps, relations], axis=1).astype(np.uint64))
    return doc


def blank_for(name):
    nlp = spacy.blank("en")
    if name == "Sasake":
        nlp.add_pipe("chain_parser")
    return nlp


@pytest.fixture(scope="module", params=[*NAMES, "Rivals", "Mixed"])
def nlp(request, tiny_model):
    return trained(nlp=blank_for(request.param), model=tiny_model(), head=head(request.param))


def test_it_learns_phrases_and_their_labels(nlp):
    assert f_score(nlp) > 0.9
    doc = nlp("They need red tape and blow off some time.")
    spans = doc.spans["chunks"]
    assert {span.text: span.label_ for span in spans} == {"red tape": "NOUN", "blow off": "VERB"}


def test_it_is_saved_and_a_batch_gives_what_each_text_gives_alone(nlp, tmp_path, monkeypatch):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert_same(loaded(TEXTS[2]), nlp(TEXTS[2]))

    tagger = loaded.get_pipe("phrase_tagger")
    tagger.cfg["threshold"], tagger.allow_overlap = 0.0, True
    monkeypatch.setattr(rows, "_WORDS_PER_SECTION", 200)
    texts = [TEXTS[0], *HARD_TEXTS, "We cut red tape. " * 70, "red tape " * 150, TEXTS[2]]
    alone = [results(loaded(text)) for text in texts]
    monkeypatch.setattr(rows, "_WORDS_PER_GROUP", 300)
    for doc, expected in zip(loaded.pipe(texts), alone, strict=True):
        assert results(doc) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", [*NAMES, "Rivals"])
def test_it_trains_on_next_to_nothing_and_with_a_learning_encoder(name):
    nlp = blank_for(name)
    nlp.add_pipe("phrase_tagger", config={"tok2vec": CNN, "head": head(name)})
    nlp.initialize(lambda: [labelled(nlp, "red tape")])
    for texts in (["Word"], ["", " ", "red tape", "We came."]):
        examples = [labelled(nlp, text) for text in texts]
        losses = nlp.update(examples, annotates=nlp.pipe_names[:-1])
        assert 0 <= losses["phrase_tagger"] < np.inf


def taught(model, config, examples, steps=40):
    nlp = spacy.blank("en")
    nlp.add_pipe("phrase_tagger", config={"model": model, "head": config, "threshold": 0.5})
    fix_random_seed(0)
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.01)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def found(doc):
    return [span.text for span in doc.spans["chunks"]]


def only(phrase, text):
    example = labelled(spacy.blank("en"), text)
    spans = example.reference.spans
    spans["chunks"] = [span for span in spans["chunks"] if span.text == phrase]
    return example


@pytest.mark.parametrize("name", ["Dake", "Hyper"])
def test_a_title_that_the_encoder_never_sees_with_the_text_decides(tiny_model, name):
    body = "They need red tape and cold feet."
    wanted = {f"Boat.\n\n{body}": "red tape", f"People.\n\n{body}": "cold feet"}
    examples = [only(phrase, text) for text, phrase in wanted.items()]
    nlp = taught(tiny_model(), head(name, context_words=0), examples)
    assert [found(nlp(text)) for text in wanted] == [["red tape"], ["cold feet"]]
    if name == "Hyper":  # Its reach has no end.
        far = [text.replace("\n", "\n\n" + "We came. " * 1500, 1) for text in wanted]
        assert [found(nlp(text))[-1] for text in far] == ["red tape", "cold feet"]


def test_the_parse_decides_between_equal_texts(tiny_model):
    examples = [only(phrase, "need red tape cold feet") for phrase in ("red tape", "cold feet")]
    for example, heads in zip(examples, ([0, 2, 0, 4, 2], [0, 2, 4, 4, 0]), strict=True):
        for token, place in zip(example.predicted, heads, strict=True):
            token.head, token.dep_ = example.predicted[place], "obj" if place == 0 else "amod"
    nlp = taught(tiny_model(), head("Sasake"), examples)
    assert [found(nlp(example.x)) for example in examples] == [["red tape"], ["cold feet"]]
    with pytest.raises(KpxError, match="not parsed"):
        nlp("need red tape")


def test_arcs_join_words_not_tokens():
    words, heads = ["We", "\n", "cut", " ", "tape"], [2, 0, 2, 2, 2]
    doc = spacy.tokens.Doc(spacy.blank("en").vocab, words, heads=heads, deps=["dep"] * 5)
    batch = DocBatch([doc, doc])
    clues.add_columns(batch, [clues.PARSE])
    source, target, _ = edges(next(rows.plan_rows(batch.text, range(1, 2), 0)))
    assert (source[:6].tolist(), target[:6].tolist()) == ([1, 1, 1, 4, 4, 4], [0, 1, 2, 3, 4, 5])


def test_the_layout_decides_between_equal_pages_from_convert_to_annotate(tiny_model, tmp_path):
    pages = {
        "red tape": "<p>They need <b>red tape</b> and cold feet.",
        "cold feet": "<p>They need red tape and <b>cold feet</b>.",
    }
    for phrase, page in pages.items():
        (tmp_path / f"{phrase}.html").write_text(page)
    table, out = tmp_path / "keys.csv", tmp_path / "train.spacy"
    table.write_text("File,keywords\n" + "".join(f"{key}.html,{key}\n" for key in pages))
    command = ["convert", str(table), "--out", str(out), "--files", "--spans-key", "chunks"]
    assert "2 spans in 'layout'" in CliRunner().invoke(app, [*command, "--lang", "en"]).output

    def examples():
        return list(spacy.training.Corpus(out)(spacy.blank("en")))

    nlp = taught(tiny_model(), head("Visual"), examples())
    assert nlp.evaluate(examples())["spans_chunks_f"] == 1
    reader = CorpusReader([tmp_path / f"{phrase}.html" for phrase in pages], verbatim=True)
    assert list(map(found, annotate_documents(reader, nlp))) == [["red tape"], ["cold feet"]]

    table.write_text("file,keywords\nlost.html,tape\n")
    result = CliRunner().invoke(app, command)
    assert "'lost.html', which is no file" in f"{result.exception} {result.output}"


def test_the_pointer_agrees_with_listing_every_sequence():
    torch.manual_seed(0)
    [both] = rows.plan_rows(text_of(["a b c", "d"], ["e f"]), range(1, 3), 256)
    pointer, words = PointerHead(4, 1, width=4, max_words=2), torch.randn(6, 4)
    for weights in pointer.parameters():
        torch.nn.init.normal_(weights, std=0.7)
    spans = np.c_[both.first, both.first + both.length]
    expected, total = np.zeros(len(spans)), 0
    for bits in range(1 << len(spans)):
        chosen = (bits >> np.arange(len(spans))) % 2 == 1
        if all(a[1] <= b[0] for a, b in pairwise(sorted(spans[chosen].tolist()))):
            lesson = Lesson(np.where(chosen, 0, NO_PHRASE))
            probability = (-pointer.loss(words, both, lesson)).exp().item()
            expected, total = expected + probability * chosen, total + probability
    assert total == pytest.approx(1, abs=1e-4)
    assert pointer.probabilities(words, both).tolist() == pytest.approx(expected, abs=1e-4)


def test_the_graph_has_the_pmi_of_near_words_in_a_sentence():
    node, sentence = np.array([1, 2, 0, 3, 4, 1, 2]), np.array([0, 0, 0, 0, 0, 1, 1])
    pairs = Counter({(1, 2): 2, (1, 3): 1, (2, 3): 1, (2, 4): 1, (3, 4): 1})
    degree = {1: 3, 2: 4, 3: 3, 4: 2}
    expected = np.zeros((5, 5))
    for (a, b), count in pairs.items():
        expected[a, b] = expected[b, a] = max(np.log(count * 12 / degree[a] / degree[b]), 0)
    np.testing.assert_allclose(edge_pmi(node, sentence).tocsr()[:5, :5].toarray(), expected)


def test_words_with_the_same_neighbours_get_like_vectors():
    phraseformer = PhraseformerHead(4, 1, width=4)
    phraseformer.study(text_of(["red tape binds", "Blue tape binds", "cold feet ache"] * 2))
    numbers = phraseformer.vocabulary(text_of(["red blue cold unheard"]))
    red, blue, cold, unheard = phraseformer.nodes[numbers]
    assert torch.cosine_similarity(red, blue, 0) > 0.9 > 0.1 > torch.cosine_similarity(red, cold, 0)
    assert not unheard.any()


def test_the_language_model_learns_the_users_corpus_and_cannot_see_ahead(tiny_model, tmp_path):
    rng = random.Random(0)
    text = " ".join(rng.choices(["solar panel", "wind farm"], k=60))
    (tmp_path / "corpus.txt").write_text(text)
    nlp = spacy.blank("en")
    config = {"model": tiny_model(), "head": head("TntKid", pretraining_steps=25)}
    tagger = nlp.add_pipe("phrase_tagger", config=config)
    fix_random_seed(0)
    tagger.initialize(lambda: [labelled(nlp, "red tape")], corpus=str(tmp_path))
    module = tagger.head.shims[0]._model

    def loss(words):
        numbers = module.vocabulary(text_of([words]))
        return module.language_model.loss(numbers, np.array([0, len(numbers)])).item()

    assert loss("wind farm solar panel") < loss("wind panel solar farm") < np.log(8000)
    assert loss("wind farm solar panel") < np.log(tnt_kid_head._N_WORDS) - 3
    first, second = (module.language_model(np.array([1, 2, n]), np.array([0, 3])) for n in (3, 4))
    assert torch.isclose(first, second, atol=1e-6).all(1).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("name", "part"), [("Phraseformer", "nodes"), ("TntKid", "language_model.words")]
)
def test_what_was_learnt_from_plain_text_counts(tiny_model, name, part):
    nlp = trained(5, model=tiny_model(), head=head(name), threshold=0.0, allow_overlap=True)
    [text] = toy_texts(1)
    before = results(nlp(text))
    nlp.get_pipe("phrase_tagger").head.shims[0]._model.state_dict()[part].zero_()
    assert results(nlp(text)) != pytest.approx(before, abs=1e-3)


def test_a_words_uses_are_counted_in_its_document_whatever_its_case_and_number():
    uses = word_uses(text_of(["Solar panels", "the panel wind wind"], ["tide", "panel"]))
    assert np.exp(2 * uses[:, 0]) == pytest.approx([1, 2, 1, 2, 2, 2, 1, 1])
    assert uses[:, 1:].T.tolist() == [[1, 1, 0, 0, 1, 0, 1, 1], [1, 1, 0, 1, 0, 0, 1, 0]]


def test_a_phrase_knows_its_likeliest_rival_of_each_kind():
    [own] = rows.plan_rows(text_of(["data access", "data", "web access"]), range(1, 3), 256)
    places = list(zip(own.first.tolist(), own.length.tolist(), strict=True))
    spans = np.array([places.index(span) for span in [(0, 2), (2, 1), (3, 2)]])
    probability = np.array([0.8, 0.5, 0.3])
    facts = phrase_facts(own, spans, np.log(probability / (1 - probability)), np.ones(3))
    # It holds the phrase; lies in it; ends alike; shares a word.
    expected = [[0, 0.5, 0.3, 0.5], [0.8, 0, 0, 0.8], [0, 0, 0.8, 0.8]]
    np.testing.assert_allclose(facts[:, :4], expected)


def test_a_mix_gives_its_members_mean(tiny_model):
    config = {"@architectures": "kpx.MixedHead.v1", "heads": {"a": small(BIO), "b": small(SPAN)}}
    tagger = trained(5, model=tiny_model(), head=config).get_pipe("phrase_tagger")
    batch, mix = DocBatch([tagger.nlp.make_doc(TEXTS[2])]), tagger.head.shims[0]._model
    together, alone = tagger.score_spans(batch).score, []
    for member in mix.members:
        tagger.head.shims[0]._model = member
        alone.append(tagger.score_spans(batch).score)
    assert together == pytest.approx(np.mean(alone, axis=0))
    assert alone[0] != pytest.approx(alone[1])


def test_unlike_heads_are_not_mixed(tiny_model):
    heads = {"a": small(BIO), "b": small(SPAN, max_words=4)}
    with pytest.raises(KpxError, match="same depths, context_words and max_words"):
        trained(model=tiny_model(), head={"@architectures": "kpx.MixedHead.v1", "heads": heads})


def test_a_corpus_is_refused_by_a_head_that_would_ignore_it(tiny_model):
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("phrase_tagger", config={"model": tiny_model()})
    with pytest.raises(KpxError, match="nothing from plain text"):
        tagger.initialize(lambda: [labelled(nlp, "red tape")], corpus="texts")
