"""The tagging pass in the store, with a head that was trained on a tiny model."""

import logging
from importlib.util import find_spec

import pytest

from kpx_spacy import KpxError, rank_corpus
from kpx_spacy.corpus.scoring.tagging_tasks import TaggingTask
from tests.local_ray import local_ray
from tests.tagger.idioms.toy import toy_texts, trained

TEXTS = [" ".join(toy_texts(120)[start::6]) for start in range(6)]
COLUMNS = ["phrase", "frequency", "documents", "distinct", "forms", "gapped"]


@pytest.fixture(scope="module")
def nlp(tiny_model, tmp_path_factory):
    return trained(tmp_path_factory.mktemp("data"), tiny_model())


@pytest.fixture(scope="module")
def run(nlp, tiny_model, tmp_path_factory):
    nlp.to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    usual = {"lang": "en", "lists": "idioms", "precision": "fp32", "model": tiny_model()}

    def call(out, texts=TEXTS, **settings):
        return rank_corpus(texts, out, idiom_head=folder, **usual | settings)

    return call


@pytest.fixture(scope="module")
def plain(run, tmp_path_factory):
    return run(tmp_path_factory.mktemp("plain")).idioms


@pytest.fixture
def tagged(monkeypatch):
    """The number of tokens of each task that has run. Tasks are small."""
    sizes, run = [], TaggingTask.run
    monkeypatch.setattr("kpx_spacy.corpus.scoring.devices._TASK_PIECES", {"cpu": 200})
    monkeypatch.setattr(TaggingTask, "run", lambda t, e: sizes.append(len(t.text)) or run(t, e))
    return sizes


def test_the_list_has_the_pipelines_finds_and_those_it_missed(plain, nlp):
    citations = [span._.citation for doc in nlp.pipe(TEXTS) for span in doc.spans["idioms"]]
    for phrase, word in [("red tape", "tape"), ("take for granted", "granted")]:
        frequency = plain.set_index("phrase").loc[phrase, "frequency"]
        assert frequency == " ".join(TEXTS).count(word) >= citations.count(phrase) > 0.9 * frequency


def test_shards_change_nothing(run, plain, tmp_path, small_shards):
    results = run(tmp_path)
    assert len(results.corpus.files) > 1
    assert results.idioms[COLUMNS].equals(plain[COLUMNS])


def test_only_missing_sentences_are_tagged(run, tagged, tmp_path, caplog):
    table, n_tasks = run(tmp_path).idioms, len(tagged)
    assert n_tasks > 2
    assert run(tmp_path).idioms.equals(table) and len(tagged) == n_tasks
    next((tmp_path / "store/tags").rglob("*.parquet")).write_bytes(b"PAR1")
    with caplog.at_level(logging.WARNING):
        assert run(tmp_path).idioms.equals(table) and len(tagged) == n_tasks + 1
    run(tmp_path, [*TEXTS, "Rain came now."])
    assert tagged[n_tasks + 1 :] == [4]


def test_a_dry_run_counts_the_tokens_and_stores_none(run, tagged, tmp_path):
    estimate = run(tmp_path, dry_run=True)
    assert not (tmp_path / "store/tags").exists()
    tagged.clear()
    run(tmp_path)
    assert estimate.models[0].tagged_tokens == sum(tagged)
    assert f"{sum(tagged)} tokens to tag" in str(estimate)
    assert run(tmp_path, dry_run=True).models[0].tagged_tokens == 0


def test_a_named_head_must_fit_the_model(run, tiny_model, tmp_path):
    with pytest.raises(KpxError, match="another encoder"):
        run(tmp_path, model=tiny_model(seed=1))


def test_two_processes_agree(run, plain, tmp_path):
    assert run(tmp_path, device="cpu,cpu").idioms[COLUMNS].equals(plain[COLUMNS])


@pytest.mark.skipif(find_spec("ray") is None, reason="Ray is an extra")
def test_ray_agrees(run, plain, tmp_path):
    with local_ray(n_cpus=1) as (address, _):
        assert run(tmp_path, ray=address).idioms[COLUMNS].equals(plain[COLUMNS])
