"""Collections, citations and graphs: where they come from, and that a pipeline keeps them."""

import json
import pickle
import shutil
import sys

import pytest
import spacy
from typer.testing import CliRunner

from kpx_spacy.cli import app
from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.resources.collection import Collection
from kpx_spacy.keyphrases.resources.topics import Topics
from tests.keyphrases.documents import scores

TEXT = "We cut the red tape of the state, with cold feet on a steam boat."
OTHERS = [
    "The well-known steam boats left the harbour. People stood on deck.",
    "Red tape slows the state office.",
    "A cold harbour. " * 150,
]
FILES = {
    "collection": "".join(json.dumps({"text": text}) + "\n" for text in OTHERS),
    "citations": '{"cited": "story", "context": "A steam boat for the harbour."}\n',
    "graph": "steam boat\tstate\n",
}
SETTINGS = {
    **dict.fromkeys(["expandrank", "topicalpagerank", "cotagrank"], "collection"),
    **{"citetextrank": "citations", "kgrank": "graph"},
}


@pytest.fixture
def write(tmp_path):
    def file_for(setting):
        path = tmp_path / ("graph.tsv" if setting == "graph" else f"{setting}.jsonl")
        path.write_text(FILES[setting])
        return path

    return file_for


@pytest.fixture
def annotate(tiny_model, tmp_path):
    (path := tmp_path / "texts.jsonl").write_text(json.dumps({"id": "story", "text": TEXT}))

    def run(*options):
        settings = ["--model", tiny_model("bert"), "--precision", "fp32", "--lang", "en"]
        command = ["annotate", *map(str, [path, *options, *settings])]
        output = CliRunner().invoke(app, command, catch_exceptions=False).stdout
        return {entry["text"]: entry["score"] for entry in json.loads(output)["keyphrases"]}

    return run


@pytest.mark.parametrize(("method", "setting"), SETTINGS.items())
def test_a_saved_pipeline_needs_the_file_no_more(
    ranker, write, annotate, tmp_path, method, setting
):
    path = write(setting)
    nlp = ranker(method, **{setting: str(path)})
    expected = pytest.approx(scores(nlp(TEXT)), rel=1e-3)
    assert scores(ranker(method)(TEXT)) != expected
    assert annotate("--method", method, f"--{setting}", path) == expected

    nlp.to_disk(tmp_path / "first")
    from_bytes = ranker(method, **{setting: str(path)})
    path.unlink()
    from_bytes.from_bytes(nlp.to_bytes())
    spacy.load(tmp_path / "first").to_disk(saved := tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    for copy in (spacy.load(saved), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert scores(copy(TEXT)) == expected
    assert annotate("--pipeline", saved) == expected


def test_another_method_can_replace_a_saved_one(ranker, write, annotate, tmp_path):
    path = write("collection")
    ranker("topicalpagerank", collection=str(path)).to_disk(saved := tmp_path / "saved")
    for method, settings in [("rva", {}), ("expandrank", {"collection": str(path)})]:
        expected = pytest.approx(scores(ranker(method, **settings)(TEXT)), rel=1e-3)
        assert annotate("--pipeline", saved, "--method", method) == expected
    with pytest.raises(KpxError, match='"collection" cannot become'):
        spacy.load(saved, config={"components.keyphrase_ranker.collection": "other"})


@pytest.mark.skipif(sys.platform != "linux", reason="Spawning takes long; pickling covers it.")
@pytest.mark.parametrize("method", ["topicalpagerank", "citetextrank"])
def test_several_processes_give_the_same(ranker, write, method):
    nlp = ranker(method, **{SETTINGS[method]: str(write(SETTINGS[method]))})
    found = list(map(scores, nlp.pipe([TEXT, TEXT], n_process=2, batch_size=1)))
    assert found == [pytest.approx(scores(nlp(TEXT)))] * 2


def passages(collection):
    names = [*collection.keys, "_"]
    return [" ".join(names[n] for n in collection.passage(p)) for p in range(len(collection))]


def test_a_results_folder_gives_what_its_corpus_gives(rank, write, tmp_path, small_shards):
    path = write("collection")
    rank(path, tmp_path / "results", phraseness="count-pmi")
    stored, found = (
        passages(Collection.read(source, spacy.blank("en")))
        for source in (tmp_path / "results", path)
    )
    # The long text goes on in a second shard, which begins a passage.
    assert (stored[:2], " ".join(stored)) == (found[:2], " ".join(found))
    assert found[1] == "red tape slow _ state office _"
    assert [len(passage.split()) for passage in found[2:]] == [500, 100]
    with pytest.raises(KpxError, match="for the language 'en', not 'de'"):
        Collection.read(tmp_path / "results", spacy.blank("de"))


def test_topics_take_a_sample_of_a_large_collection(tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.keyphrases.resources.topics._MAX_ENTRIES", 20)
    path = tmp_path / "texts.jsonl"
    path.write_text("".join(f'"boat{n} and harbour"\n' for n in range(100)))
    topics = Topics.read(path, spacy.blank("en"))
    assert (topics.keys[0], len(topics.keys)) == ("harbour", 11)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("kgrank", {"graph": None}, 'Name it as "graph"'),
        ("citetextrank", {"citations": None}, "--citations"),
        ("default", {"collection": "texts"}, "serves only cotagrank, expandrank and topicalpage"),
        ("expandrank", {"collection": "nowhere"}, "nowhere"),
        ("expandrank", {"collection": "empty.txt"}, "only stop words"),
        ("kgrank", {"graph": "header.csv"}, "holds no links"),
    ],
)
def test_mistakes_are_explained(ranker, tmp_path, monkeypatch, method, settings, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").write_text("Of the 12.")
    (tmp_path / "header.csv").write_text("source,target\n")
    with pytest.raises(KpxError, match=message):
        ranker(method, **settings)(TEXT)
