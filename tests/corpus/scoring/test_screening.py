"""Screening, on made-up rows whose true values are known, and in the phrase list."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.zipf_text import articles
from kpx_spacy.corpus.scoring.screening import Sight, screen

CONTEXTS = 16


def screened(n_rows, seed, scale=1.0):
    """The share of the true top 200 that is found, and each row's contexts."""
    rng = np.random.default_rng(seed)
    weights, guesses = rng.uniform(0.3, 1.4, n_rows), rng.uniform(0.3, 0.5, n_rows)
    means = rng.normal(guesses, 0.17)
    contexts = scale * rng.normal(means[:, None], 0.13, (n_rows, CONTEXTS))
    so_far = np.c_[np.full(n_rows, np.nan), contexts.cumsum(axis=1) / np.arange(1, CONTEXTS + 1)]

    def look(sizes, _):
        return Sight(so_far[np.arange(n_rows), sizes], np.ones(n_rows))

    sizes, _ = screen(look, weights, guesses, np.full(n_rows, CONTEXTS))
    found, true = (
        set(np.argsort(-weights * np.nan_to_num(values))[:200])
        for values in (look(sizes, "").values, so_far[:, -1])
    )
    return len(found & true) / 200, sizes


@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1), (2, 0.6)])
def test_the_top_is_found_with_a_fraction_of_the_contexts(seed, scale):
    share, sizes = screened(2_000, seed, scale)
    assert share >= 0.88
    assert sizes.sum() < CONTEXTS * len(sizes) / 3 and sizes.max() <= CONTEXTS


def test_the_work_does_not_grow_with_the_list():
    assert screened(200_000, 0)[1].sum() < 1.5 * screened(20_000, 0)[1].sum()


def test_a_list_that_is_all_top_needs_no_choice():
    assert screened(200, 0)[1].tolist() == [1] * 200


@pytest.fixture
def short_top(monkeypatch):
    for name, value in {
        "scoring.screening.TOP_ROWS": 10,
        "scoring.screening._FIRST_ROWS": 20,
        "scoring.screening._ROWS_OF_A_ROUND": 5,
        "scoring.screening._MOST_ROUNDS": 3,
        "lists.phrases.cohesion._LEAST_CONTEXTS": {10: 3},
        "lists.phrases.cohesion._FEWEST_FOR_ROUGH": 0,
    }.items():
        monkeypatch.setattr(f"kpx_spacy.corpus.{name}", value)
    return list(articles(4_000))


def agrees_with_plain_scoring(table, plain):
    """Rows that claim all their contexts, and have no parts that could have had fewer."""
    is_whole = (
        ~table["screened"] & (table["contexts"] == table["distinct"]) & (table["parts"] == "")
    )
    own = table[is_whole].set_index("phrase")["score"]
    assert len(own) >= 3
    pd.testing.assert_series_equal(own, plain.set_index("phrase")["score"][own.index], atol=1e-5)


def test_rows_that_the_model_never_saw_say_so(rank, short_top):
    table = rank(short_top, min_count=2).phrases
    plain = rank(short_top, min_count=2, max_contexts="all").phrases
    assert set(table["phrase"]) == set(plain["phrase"]) and not plain["screened"].any()
    assert (table["screened"] == (table["contexts"] == 0)).all()
    assert table["screened"].mean() > 0.3 and not table["screened"][:10].any()
    assert table["cohesion"][table["screened"]].isna().all()
    assert (table["contexts"][:10] >= table["distinct"][:10].clip(upper=3)).all()
    agrees_with_plain_scoring(table, plain)


def test_only_screened_rows_rest_on_int8(rank, short_top, allows_int8):
    settings = {"min_count": 2, "precision": "auto", "device": "cpu"}
    table = rank(short_top, **settings).phrases
    assert (table["screened"] & (table["contexts"] > 0)).any() and not table["screened"][:10].any()
    agrees_with_plain_scoring(table, rank(short_top, max_contexts="all", **settings).phrases)


def test_worker_processes_screen_in_int8_too(rank, short_top, allows_int8):
    here, spread = (
        rank(short_top, min_count=2, precision="auto", device=device)
        for device in ("cpu", "cpu,cpu")
    )
    assert all(model["screened_in_int8"] for model in spread.run["models"].values())
    assert spread.phrases["score"].tolist() == pytest.approx(here.phrases["score"].tolist(), 1e-3)


def test_a_short_list_does_not_claim_int8(rank, allows_int8):
    run = rank(articles(1_000), min_count=2, precision="auto", device="cpu").run
    assert [model["screened_in_int8"] for model in run["models"].values()] == [False]
