import pytest

from kpx_spacy import rank_corpus
from tests.report.hostile import documents


@pytest.fixture(scope="session")
def results(tiny_model, tmp_path_factory):
    settings = {"lang": "en", "precision": "fp32", "min_count": 4, "max_contexts": 1}
    settings |= {"phraseness": "npmi", "punctuation": True, "names": True, "max_words": 4}
    out = tmp_path_factory.mktemp("report") / "out [1]"
    return rank_corpus(documents(), out, model=str(tiny_model()), **settings)
