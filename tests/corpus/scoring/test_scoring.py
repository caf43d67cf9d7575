import json
import shutil

import pandas as pd
import pytest
import spacy

from kpx_spacy import KpxError
from kpx_spacy.corpus.scoring import devices
from kpx_spacy.mlm.engine import shared_engine
from tests import oracle
from tests.corpus.texts import varied

TEXTS = [
    "we cut the red tape now",
    "the red tape came off",
    "more red tape and zesty steam",
    "they got the red boat and zesty steam",
    "the red tape came off",
]


@pytest.fixture
def engine(tiny_model):
    return shared_engine(tiny_model(), precision="fp32")


def passes_of(engine, run):
    before = engine.n_passes
    run()
    return engine.n_passes - before


@pytest.mark.parametrize(
    "settings",
    [
        {"measure": "npmi"},
        {"measure": "pmi", "direction": "right_to_left"},
        {"measure": "pkl", "subphrases": "malus"},
        {"measure": "npmi", "subphrases": "bonus"},
        {"measure": "ideal"},
        {"measure": "simplified"},
        {"measure": "simplified", "subphrases": "bonus"},
    ],
    ids=str,
)
def test_type_scores_match_the_oracle(rank, engine, monkeypatch, settings):
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 400)
    nlp = spacy.blank("en")
    sentences = [(text.split(), oracle.Oracle(engine.model, nlp(text))) for text in set(TEXTS)]

    def find(phrase):
        return [
            (sentence, start)
            for words, sentence in sentences
            for start in range(len(words))
            if words[start : start + len(phrase)] == phrase
        ]

    options = {"phraseness" if name == "measure" else name: v for name, v in settings.items()}
    results = rank(TEXTS, min_count=2, min_words=3, max_contexts="all", **options)
    scores = dict(zip(results.phrases["phrase"], results.phrases["score"], strict=True))
    expected = {
        phrase: oracle.phraseness(find, phrase.split(), **settings)
        for phrase in ("the red tape", "and zesty steam")
    }
    assert len(results.run["shards"]) > 1
    assert scores == pytest.approx(expected, rel=2e-3, abs=0)


def test_only_the_windows_of_ranked_types_are_scored(rank, engine):
    texts = ["we cut the red tape now", "more red tape came off"]
    assert passes_of(engine, lambda: rank(texts, phraseness="npmi", min_count=2)) == 2 * 3


def test_the_store_spares_the_model(rank, engine, tmp_path):
    def run(**settings):
        return passes_of(
            engine, lambda: rank(TEXTS, tmp_path / "out", max_contexts="all", **settings)
        )

    first = run(phraseness="npmi", min_count=2)
    assert first > 0
    assert run(phraseness="pkl", min_count=2) == 0
    assert run(phraseness="npmi", min_count=3) == 0
    everything = passes_of(
        engine, lambda: rank(TEXTS, phraseness="npmi", min_count=1, max_contexts="all")
    )
    assert 0 < run(phraseness="npmi", min_count=1) < everything


def test_contexts_are_bounded_and_seeded(rank):
    texts = varied("red tape", times=40)

    def red_tape(**settings):
        table = rank(texts, phraseness="npmi", min_count=20, **settings).phrases
        return table.set_index("phrase").loc["red tape"]

    assert [red_tape(max_contexts=n)["contexts"] for n in (3, "auto", "all")] == [3, 16, 40]
    assert red_tape(seed=1)["score"] == red_tape(seed=1)["score"] != red_tape(seed=2)["score"]


def test_only_the_top_gets_many_contexts(rank, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.scoring.rounds.TOP_ROWS", 5)
    table = rank(varied("red tape", times=150), phraseness="npmi", min_count=5).phrases
    assert (table["contexts"][:5] == table["distinct"][:5].clip(upper=16)).all()
    assert table["contexts"].median() < 5


def test_tables_do_not_depend_on_what_ran_before(rank, tmp_path):
    texts, settings = (
        varied("red tape", "cold feet", times=20),
        {"phraseness": "npmi", "min_count": 4},
    )
    rank(texts, tmp_path / "used", phraseness="ideal", min_count=2, max_contexts="all")
    after = rank(texts, tmp_path / "used", **settings).phrases
    pd.testing.assert_frame_equal(after, rank(texts, **settings).phrases, atol=1e-5)


def test_another_text_or_model_is_never_served_stale_scores(rank, tiny_model, tmp_path):
    settings = {"phraseness": "npmi", "min_count": 2}
    other_texts = [text.replace("the", "The") for text in TEXTS]
    rank(TEXTS, tmp_path / "out", **settings)
    for texts, model in ((other_texts, tiny_model()), (TEXTS, tiny_model(seed=1))):
        reused = rank(texts, tmp_path / "out", model=model, **settings).phrases
        pd.testing.assert_frame_equal(
            reused, rank(texts, model=model, **settings).phrases, atol=1e-5
        )


def test_a_model_retrained_in_place_is_noticed(rank, tmp_path):
    from tests.tiny_models import save_tiny_model

    scores = []
    for seed in (1, 2):
        model = save_tiny_model("roberta", tmp_path / "model", seed)
        results = rank(TEXTS, tmp_path / "out", model=model, phraseness="npmi", min_count=3)
        scores.append(results.phrases["score"].tolist())
    assert scores[0] != scores[1]


def test_a_models_changed_tokenizer_is_noticed(rank, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model(), tmp_path / "model")
    settings = {"model": model, "phraseness": "npmi", "min_count": 3}
    before = rank(TEXTS, tmp_path / "out", **settings).phrases
    tokenizer = json.loads((model / "tokenizer.json").read_bytes())
    tokenizer["model"]["merges"] = []
    (model / "tokenizer.json").write_text(json.dumps(tokenizer))
    after = rank(TEXTS, tmp_path / "out", **settings).phrases
    assert after["score"].tolist() != before["score"].tolist()
    pd.testing.assert_frame_equal(after, rank(TEXTS, **settings).phrases)


def test_a_phrase_with_an_unknown_word_has_no_row(rank, tiny_model):
    settings = {"model": tiny_model("bert"), "phraseness": "npmi"}
    assert set(rank(["red tape ☃"], **settings).phrases["phrase"]) == {"red tape"}
    with pytest.raises(KpxError, match="knows none"):
        rank(["☃ ☂"], **settings)


def test_a_giant_token_does_not_stop_its_neighbours(rank):
    table = rank(["ab" * 2000 + " cold feet" + "\r\n" * 1000], phraseness="npmi").phrases
    assert table["phrase"].tolist() == ["cold feet"]


def test_two_tasks_in_hand_give_the_same_table(rank, monkeypatch):
    monkeypatch.setitem(devices._TASK_PIECES, "cpu", 100)
    expected = rank(varied("red tape", "cold feet"), phraseness="npmi", min_count=2).phrases
    monkeypatch.setitem(devices._TASKS_IN_HAND, "cpu", 2)
    found = rank(varied("red tape", "cold feet"), phraseness="npmi", min_count=2).phrases
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
