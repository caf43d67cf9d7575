import pytest


@pytest.fixture
def keyphrases(rank, monkeypatch):
    """The table of key phrases, best first and indexed by phrase."""
    monkeypatch.setattr("kpx_spacy.api.write_report", lambda results, path: path.touch())

    def run(corpus, **settings):
        return rank(corpus, lists=["keyphrases"], **settings).keyphrases.set_index("phrase")

    return run
