import pytest
import spacy

from tests.keyphrases.documents import save_tiny_t5


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return save_tiny_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def ranker(tiny_model, tiny_t5):
    """A function from a method and settings to a pipeline on tiny models."""
    engines = []  # Kept, so that each model loads once.

    def build(method="default", family="bert", lang="en", **settings):
        models = {"model": tiny_model(family)}
        if method == "promptrank":
            models = {"model": tiny_t5, "encoder": tiny_model(family)}
        nlp = spacy.blank(lang)
        config = {"method": method, "precision": "fp32"} | models | settings
        engines.append(nlp.add_pipe("keyphrase_ranker", config=config).models["encoder"].engine)
        return nlp

    return build
