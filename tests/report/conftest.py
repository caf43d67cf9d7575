import shutil
from unittest.mock import patch

import pytest

from kpx_spacy import Document, Results, rank_corpus
from tests.corpus.lists.idioms.conftest import ScriptedFinder
from tests.corpus.texts import SPEECHES, varied
from tests.report.hostile import documents


@pytest.fixture(scope="session")
def results(tiny_model, tmp_path_factory):
    settings = {"lang": "en", "precision": "fp32", "min_count": 4, "max_contexts": 1}
    settings |= {"phraseness": "npmi", "punctuation": True, "names": True, "max_words": 4}
    settings["lists"] = ["phrases", "keyphrases", "patterns"]
    out = tmp_path_factory.mktemp("report") / "out [1]"
    return rank_corpus(documents(), out, model=str(tiny_model()), **settings)


@pytest.fixture(scope="session")
def compared(tmp_path_factory):
    """One party's speeches against the other's."""
    settings = {"lang": "en", "lists": ["keyphrases"], "keyness": "llr", "where": ["party=Red"]}
    extra = Document("r", " ".join(varied("red tape")), {"party": "Red", "date": "2001-02-03"})
    return rank_corpus([*SPEECHES, extra], tmp_path_factory.mktemp("compared"), **settings)


@pytest.fixture(scope="session")
def idioms(tiny_model, tmp_path_factory):
    texts = [
        "😀 They took the boat for granted. She spilled the beans.",
        "We take time for granted. He took for granted that rain came.",
    ]
    settings = {"lang": "en", "precision": "fp32", "lists": ["idioms"], "model": tiny_model()}
    with patch("kpx_spacy.tagger.idioms.finder.IdiomFinder", ScriptedFinder):
        return rank_corpus(texts, tmp_path_factory.mktemp("idioms"), **settings)


@pytest.fixture(scope="session")
def slots(tiny_model, tmp_path_factory):
    """A frame with eight fillers, and an idiom with a variant far from any row."""
    fillers = ["old dogs", "old dogs", "stone mill", "cats", "boats", "days", "sea", "hill", "dam"]
    texts = [f"Ida{n} went between {it} and town{n} <b>{n}</b>." for n, it in enumerate(fillers)]
    texts += ["She spilled the beans.", "Then Zoe spills the tea at noon."]
    settings = {"lang": "en", "precision": "fp32", "lists": "idioms,patterns"}
    with patch("kpx_spacy.tagger.idioms.finder.IdiomFinder", ScriptedFinder):
        return rank_corpus(texts, tmp_path_factory.mktemp("slots"), model=tiny_model(), **settings)


@pytest.fixture
def copied(tmp_path):
    """A function from results to a copy that a test may decide on."""
    return lambda results: Results(shutil.copytree(results.out, tmp_path / "copy"))
