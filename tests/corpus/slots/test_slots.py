"""The slots of a run's rows: which fillers are found, and what the run spends on them."""

import json
import shutil
from collections import Counter
from unittest.mock import patch

import pytest
import spacy

from kpx_spacy import KpxError, Results, rank_corpus, span_slots
from kpx_spacy.mlm.engine import Engine, shared_engine
from kpx_spacy.store import layout
from tests.corpus.lists.idioms.conftest import ScriptedFinder

FILLERS = {"cats": 3, "old dogs": 2, "big trees": 1, "boats": 1, "days": 1}
FRAMES = [
    f"Ida{n} between {filler} and town{n}." for n, filler in enumerate(Counter(FILLERS).elements())
]
IDIOMS = [
    "She spilled the beans.",
    "He spills the very beans now.",
    "Then Ada spills the tea.",
    "We spill the tea now.",
    "They spilled the milk.",
    "Cook the beans.",
    "You spilled. The soup came.",
    "He lost his temper.",
    "I lose my keys.",
    "They took the boat for granted.",
    "We take rain for certain.",
    "Rain came for nothing.",
    "More red tape came.",
    "More red wine came.",
]


@pytest.fixture(autouse=True, scope="module")
def scripted_head():
    with patch("kpx_spacy.tagger.idioms.finder.IdiomFinder", ScriptedFinder):
        yield


@pytest.fixture(scope="module")
def settings(tiny_model):
    return {"lang": "en", "model": tiny_model(), "precision": "fp32", "lists": "idioms,patterns"}


@pytest.fixture(scope="module")
def results(settings, tmp_path_factory):
    return rank_corpus(FRAMES + IDIOMS, tmp_path_factory.mktemp("slots"), **settings)


def counts(slot):
    return dict(slot.fillers[["filler", "frequency"]].to_numpy())


def stored(results):
    return json.loads(layout.slots_file(results.run_folder).read_bytes())


def test_a_patterns_fillers_are_those_of_its_row(results):
    [slot] = results.slots("Between _ and")
    assert (slot.frame, slot.variety, counts(slot)) == ("between _ and _", 5, FILLERS)
    assert slot.fillers["surprise"].is_monotonic_decreasing
    for line in slot.fillers.itertuples():
        assert line.left + line.filler + line.right == FRAMES[int(line.document) - 1]


def test_a_limit_keeps_the_commonest_and_the_rarest(results):
    [slot] = results.slots("between _ and", max_fillers=3)
    assert (slot.variety, counts(slot)) == (5, {"cats": 3, "old dogs": 2, "boats": 1})


@pytest.mark.parametrize(
    ("idiom", "slots"),
    [
        ("spill the beans", {"_ the beans": {"Cook": 1}, "spilled the _": {"tea": 2, "milk": 1}}),
        ("lose one's temper", {"_ his temper": {}, "lost his _": {"keys": 1}}),
        ("take for granted", {"_ … for granted": {}, "took … for _": {"certain": 1}}),
        ("red tape", {"_ tape": {}, "red _": {}}),
    ],
)
def test_an_idioms_fillers_stand_where_one_word_differs(results, idiom, slots):
    assert {slot.frame: counts(slot) for slot in results.slots(idiom)} == slots


def test_the_figures_are_those_of_the_same_words_in_a_doc(results, settings):
    def word(text, place):
        span = spacy.blank("en")(text)[place : place + 1]
        return span_slots(span, model=settings["model"], precision="fp32").iloc[0]

    slot = results.slots("lose one's temper")[1]
    own, [filler] = word("He lost his temper.", 3), slot.fillers.itertuples()
    close = {"rel": 0.02}
    assert (slot.surprise, slot.choices) == pytest.approx((own.surprise, own.choices), **close)
    assert filler.surprise == pytest.approx(word("I lose my keys.", 3).surprise, **close)
    usual = 2 ** -word("I lose my temper.", 3).surprise
    assert filler.usual == pytest.approx(usual, abs=0, **close)


def test_shards_change_nothing(results, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 220)
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing._BLOCK_CHARACTERS", 50)
    divided = rank_corpus(FRAMES + IDIOMS, tmp_path, **settings)
    assert len(divided.corpus.files) > 2
    for phrase in ("between _ and", "spill the beans"):
        ours, theirs = (it.slots(phrase)[-1].fillers for it in (results, divided))
        assert ours[["left", "frequency", "document"]].equals(
            theirs[["left", "frequency", "document"]]
        )


def test_the_run_stores_what_a_request_gives(results):
    for name, rows in stored(results).items():
        assert len(rows) == len(results.table(name))
        asked = results.slots(results.table(name)["phrase"][0], max_fillers=6)[-1]
        kept = rows[0]["slots"][-1]
        assert (kept["frame"], kept["variety"]) == (asked.frame, asked.variety)
        assert kept["choices"] == pytest.approx(asked.choices, rel=0.02)
        if name == "idioms":
            usual = [filler["usual"] for filler in kept["fillers"]]
            assert usual == pytest.approx(asked.fillers["usual"].tolist(), rel=0.02, abs=0)


def test_a_run_keeps_to_its_budget_and_its_dry_run(results, settings, tmp_path, monkeypatch):
    out = shutil.copytree(results.out, tmp_path / "out")
    shutil.rmtree(layout.store_folder(out) / layout.BLANKS)
    monkeypatch.setattr("kpx_spacy.corpus.slots.best_rows._MOST_PIECES", budget := 1_200)
    [work] = rank_corpus(FRAMES + IDIOMS, out, dry_run=True, **settings).models
    engine, sizes = shared_engine(settings["model"], precision="fp32"), []

    def in_batches(row_bounds, run):
        sizes.extend(row_bounds[1:] - row_bounds[:-1])
        return Engine.in_batches(engine, row_bounds, run)

    monkeypatch.setattr(engine, "in_batches", in_batches)
    first = stored(rank_corpus(FRAMES + IDIOMS, out, **settings))
    assert 0 < work.pieces == sum(sizes) <= budget
    assert 0 < sum(map(len, first.values())) < sum(map(len, stored(results).values()))
    assert stored(rank_corpus(FRAMES + IDIOMS, out, **settings)) == first
    assert sum(sizes) == work.pieces


def test_a_run_by_counts_leaves_the_model_to_a_request(settings, tmp_path):
    """The other side's frame has no line here, and so no slot."""
    theirs = [text.replace("between", "neither").replace(" and", " nor") for text in FRAMES]
    counting = {"lang": "en", "lists": "patterns", "phraseness": "log-dice", "rank_by": "llr"}
    results = rank_corpus(FRAMES, tmp_path, background=theirs, **counting)
    assert not results.run["models"] and not layout.slots_file(results.run_folder).exists()
    assert counts(*results.slots("between _ and", model=settings["model"])) == FILLERS
    assert results.slots("neither _ nor", model=settings["model"]) == []


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"phrase": "spill the tea"}, "no row of the idioms or patterns"),
        ({"phrase": "red tape", "list_name": "phrases"}, "Choose one of: idioms, patterns"),
        ({"phrase": "red tape", "max_fillers": 0}, "max_fillers must be"),
    ],
)
def test_a_bad_question_is_refused(results, asked, message):
    with pytest.raises(KpxError, match=message):
        Results(results.out).slots(**asked)
