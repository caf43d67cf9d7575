import itertools

import pytest

from kpx_spacy import rank_corpus


@pytest.fixture
def rank(tiny_model, tmp_path):
    """`rank_corpus` with a tiny model, into a new folder unless `out` is given."""
    numbers = itertools.count()

    def run(corpus, out=None, **settings):
        defaults = {"lang": "en", "model": tiny_model(), "precision": "fp32", "lists": ["phrases"]}
        return rank_corpus(corpus, out or tmp_path / f"out{next(numbers)}", **defaults | settings)

    return run


@pytest.fixture
def counted(rank):
    """The phrases table by a count-based measure, indexed by phrase."""

    def run(corpus, **settings):
        results = rank(corpus, **{"phraseness": "count-pmi", "min_count": 1} | settings)
        return results.phrases.set_index("phrase")

    return run


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.tokenising.writing.SHARD_CHARACTERS", 1500)
    monkeypatch.setattr("kpx_spacy.corpus.tokenising.writing._BLOCK_CHARACTERS", 400)


@pytest.fixture
def squeeze(monkeypatch):
    """A function that sets the budget's `rows` and `threads`, whatever its memory."""

    def apply(**shares):
        for name, value in shares.items():
            monkeypatch.setattr(f"kpx_spacy.corpus.compute.budget.Budget.{name}", value)

    return apply
