import pytest
import spacy
from spacy.language import Language

from tests.keyphrases.documents import save_tiny_t5


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return save_tiny_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def link_files(tmp_path_factory):
    """For each method that needs a file, its setting."""
    folder = tmp_path_factory.mktemp("links")
    (folder / "citations.csv").write_text("cited,context\nstory,They cut red tape on a boat.\n")
    (folder / "graph.csv").write_text("source,target\nred tape,state\ncold feet,boat\n")
    return {
        "citetextrank": {"citations": str(folder / "citations.csv")},
        "kgrank": {"graph": str(folder / "graph.csv")},
    }


@Language.component("test-id")
def with_id(doc):
    doc.user_data.setdefault("id", "story")
    return doc


@pytest.fixture(scope="session")
def ranker(tiny_model, tiny_t5, link_files):
    """A function from a method and settings to a pipeline on tiny models."""
    engines = []  # Kept, so that each model loads once.

    def build(method="default", family="bert", lang="en", **settings):
        models = {"model": tiny_model(family)}
        if method == "promptrank":
            models = {"model": tiny_t5, "encoder": tiny_model(family)}
        nlp = spacy.blank(lang)
        if method == "citetextrank":
            nlp.add_pipe("test-id")
        config = {"method": method, "precision": "fp32"} | models
        config |= link_files.get(method, {}) | settings
        engines.append(nlp.add_pipe("keyphrase_ranker", config=config).models["encoder"].engine)
        return nlp

    return build
