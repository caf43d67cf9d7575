import pytest
import spacy

from tests.pipeline.results import COMPONENTS


@pytest.fixture(scope="session")
def pipeline(tiny_model):
    """A function from component names and their settings to a pipeline on tiny models."""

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
