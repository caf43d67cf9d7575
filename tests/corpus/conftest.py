import pytest

from kpx_spacy import rank_corpus
from kpx_spacy.corpus.tokens import writing
from tests.corpus.texts import SPEECHES


@pytest.fixture(scope="session")
def counts_only(tmp_path_factory):
    """`rank_corpus` with no model, for results that several tests share."""

    def run(corpus, **settings):
        defaults = {"lang": "en", "phraseness": "count-pmi", "lists": ["phrases"], "min_count": 1}
        return rank_corpus(corpus, tmp_path_factory.mktemp("results"), **defaults | settings)

    return run


@pytest.fixture(scope="session")
def speeches(counts_only):
    """The results of `SPEECHES`, in several shards. One speech goes over more than one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "SHARD_CHARACTERS", 4000)
        patch.setattr(writing, "_BLOCK_CHARACTERS", 2000)
        results = counts_only(SPEECHES, min_count=3, max_words=3)
    assert len({shard.number for shard in results.corpus if 5 in shard.document}) > 1
    return results
