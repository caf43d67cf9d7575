import functools
import itertools

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A function from a family in `tiny_models.FAMILIES`, and a seed, to a model folder."""
    from tests.tiny_models import save_tiny_model

    @functools.cache
    def folder(family="roberta", seed=0):
        return save_tiny_model(family, tmp_path_factory.mktemp(family), seed)

    return folder


@pytest.fixture(scope="session")
def pipeline(tiny_model):
    """A function from component names and their settings to a pipeline on tiny models."""
    import spacy

    from tests.pipeline.results import COMPONENTS

    def build(*components, family="roberta", lang="en", nlp=None, **settings):
        nlp = nlp or spacy.blank(lang)
        model = tiny_model(family)
        defaults = {
            "mlm_phraseness": {"model": model, "max_words": 3},
            "mlm_keyness": {
                "foreground": tiny_model(family, 1),
                "background": model,
                "max_words": 3,
            },
            # A random model is confident of nothing.
            "mlm_chunker": {"model": model, "threshold": 0.0},
        }
        for component in components or COMPONENTS:
            config = defaults[component] | {"precision": "fp32"} | settings
            nlp.add_pipe(component, config=config)
        return nlp

    return build


@pytest.fixture(scope="session")
def nlp(pipeline):
    """All three components. Tests that change a pipeline build their own."""
    return pipeline()


@pytest.fixture
def rank(tiny_model, tmp_path):
    """`rank_corpus` with a tiny model, into a new folder unless `out` is given."""
    from kpx_spacy import rank_corpus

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
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 1500)
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing._BLOCK_CHARACTERS", 400)


@pytest.fixture
def squeeze(monkeypatch):
    """A function that sets the budget's `rows` and `threads`, whatever its memory."""

    def apply(**shares):
        for name, value in shares.items():
            monkeypatch.setattr(f"kpx_spacy.compute.budget.Budget.{name}", value)

    return apply


@pytest.fixture
def allows_int8(monkeypatch):
    """Even a tiny model gets a rough engine, where the precision is `auto` and the device a CPU."""
    from kpx_spacy.mlm.devices import choose_device, has_quick_int8

    if not has_quick_int8(choose_device("cpu")):
        pytest.skip("this CPU gains nothing from int8")
    monkeypatch.setattr("kpx_spacy.mlm.engine._LEAST_INT8_WIDTH", 0)
