"""The spaCy project, as a user gets it from the wheel."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from statistics import fmean

import pytest
import spacy
from spacy.cli import app as spacy_app
from spacy.tokens import DocBin
from typer.testing import CliRunner
from weasel.cli.run import project_run

from kpx_spacy import KpxError, Results
from kpx_spacy.cli import app
from kpx_spacy.cli.init import init
from kpx_spacy.store.tsv import read_tsv
from kpx_spacy.tagger.head_layer import read_head
from kpx_spacy.tagger.shipped import IDIOM_HEADS, PHRASE_HEADS
from tests.corpus.texts import varied
from tests.tagger.examples import labelled, toy_texts
from tests.tagger.idioms import toy

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "my texts.jsonl"
    topics = {"office": varied("red tape", times=8), "weather": varied("cold feet", times=8)}
    records = [
        {"text": text, "meta": {"topic": t}} for t, texts in topics.items() for text in texts
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_wheel_holds_all_that_the_demo_needs(tmp_path, corpus, tiny_model):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(CHECKOUT / "kpx_spacy", source / "kpx_spacy")
    shutil.copytree(CHECKOUT / "configs", source / "configs")
    for name in (
        "setup.py",
        "setup.cfg",
        "pyproject.toml",
        "MANIFEST.in",
        "README.md",
        "project.yml",
    ):
        shutil.copy(CHECKOUT / name, source)

    def python(*arguments, cwd=tmp_path):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        output = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert output.returncode == 0, output.stdout + output.stderr
        assert "nanobind" not in output.stderr
        return output.stdout

    python("-m", "build", "--wheel", "--no-isolation", source)
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(site)
    assert python("-c", "import kpx_spacy; print(kpx_spacy.__file__)").startswith(str(site))
    python("-m", "kpx_spacy", "init", "project")
    variables = ["--vars.corpus", corpus, "--vars.model", tiny_model(), "--vars.lang", "en"]
    screen = python(
        "-m", "spacy", "project", "run", "demo", ".", *variables, cwd=tmp_path / "project"
    )

    assert (site / "kpx_spacy/tagger/weights/en.safetensors").exists()
    assert (site / "kpx_spacy/tagger/weights/LICENSE.txt").exists()
    assert "fast path" in screen and "minimum count 1" in screen
    assert "red tape" in read_tsv(tmp_path / "project/results/phrases.tsv")["phrase"].tolist()
    assert (tmp_path / "project/results/report.html").exists()
    assert "2018 Trump" in (tmp_path / "project/assets/sotu.jsonl").read_text()


@pytest.fixture
def run_workflow(tmp_path, corpus, tiny_model, monkeypatch):
    """Runs the project's commands in this process, which spares each an interpreter's start."""

    def run_command(command, **_):
        arguments = shlex.split(command) if isinstance(command, str) else command
        program = {"kpx_spacy": app, "spacy": spacy_app}[arguments[2]]
        if arguments[3] == "train":
            arguments += ["--training.max_steps=30", "--training.eval_frequency=30"]
            arguments += ["--training.batcher.size=60"]
        if arguments[3] == "package":
            arguments += ["--build", "none"]  # spaCy would fetch its build tools
        result = CliRunner().invoke(program, arguments[3:], catch_exceptions=False)
        assert result.exit_code == 0, result.output

    def run(workflow, **more):
        if not (tmp_path / "project.yml").exists():
            init(tmp_path)
        variables = {
            "corpus": str(corpus),
            "model": tiny_model(),
            "lang": "en",
            "where": "topic=office",
        } | more
        project_run(tmp_path, workflow, overrides={f"vars.{k}": v for k, v in variables.items()})

    monkeypatch.setattr("weasel.cli.run.run_command", run_command)
    return run


def test_the_workflow_all(run_workflow, tmp_path):
    run_workflow("all")
    results = Results(tmp_path / "results")
    assert results.keyphrases.set_index("phrase").loc["red tape", ["f1", "f2"]].tolist() == [8, 0]
    assert "models/foreground" in results.run["models"]


def test_the_workflow_thesis(run_workflow, tmp_path):
    run_workflow("thesis")
    assert len(list(tmp_path.glob("results/thesis/*.tsv"))) == 19


@pytest.fixture
def toy_labels(tmp_path):
    """The toy phrases as IOB chunks and as key phrases."""
    nlp, lines, records = spacy.blank("en"), [], []
    for text in toy_texts(60):
        doc = labelled(nlp, text).reference
        doc.ents = list(doc.spans["chunks"])
        lines += [*(f"{t.text} {t.ent_iob_}-{t.ent_type_}".rstrip("-") for t in doc), ""]
        records.append(json.dumps({"text": text, "keyphrases": [e.text for e in doc.ents]}))
    (tmp_path / "toy.iob").write_text("\n".join(lines))
    (tmp_path / "toy.jsonl").write_text("\n".join(records))


def test_the_workflow_tagger_gives_a_package_that_works_elsewhere(
    run_workflow, toy_labels, tmp_path
):
    run_workflow("tagger", labels="toy.iob", tagger_name="tiny")
    metrics = json.loads((tmp_path / "training/tagger/metrics.json").read_text())
    assert metrics["spans_chunks_f"] > 0.8

    shutil.rmtree(tmp_path / "training")
    install = "pip install --no-deps --no-index --no-build-isolation --target site"
    use = (
        "import spacy; nlp = spacy.load('en_tiny'); "
        "print([doc.spans['chunks'][0].text for doc in nlp.pipe(['They need red tape.'] * 2, "
        "n_process=2, batch_size=1)])"
    )
    for command in (["-m", *install.split(), "packages/en_tiny-1.0.0"], ["-c", use]):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        screen = subprocess.check_output(
            [sys.executable, *command], cwd=tmp_path, env=environment, text=True, timeout=300
        )
    assert screen.strip() == "['red tape', 'red tape']"


@pytest.mark.parametrize("name", ["keyphrases", "finetuned"])
def test_the_key_phrase_configs_train(run_workflow, toy_labels, tmp_path, tiny_model, name):
    config = spacy.util.load_config(CHECKOUT / f"configs/tagger-{name}.cfg")
    variables = {"labels": "toy.jsonl", "tagger_config": "mine.cfg"}
    if name == "finetuned":
        config["components"]["phrase_tagger"]["tok2vec"]["name"] = tiny_model()
        config["training"]["optimizer"]["learn_rate"] = 0.0005
        variables["model"] = ""
    config.to_disk(tmp_path / "mine.cfg")
    for command in ("convert", "train"):
        run_workflow(command, **variables)
    meta = json.loads((tmp_path / "training/tagger/model-best/meta.json").read_text())
    assert meta["performance"]["spans_keyphrases_f"] > 0.5


@pytest.mark.parametrize("name", ["silver", "attention"])
def test_a_tagger_trains_without_labels(run_workflow, tmp_path, name):
    for command in ("silver-labels", "train-silver"):
        run_workflow(command, silver_config=f"configs/tagger-{name}.cfg", where="")
    vocab = spacy.blank("en").vocab
    docs = list(DocBin().from_disk(tmp_path / "corpus/silver-train.spacy").get_docs(vocab))
    everything = {"components.phrase_tagger": {"threshold": 0.0, "allow_overlap": True}}
    nlp = spacy.load(tmp_path / "training/silver/model-last", config=everything)
    docs = list(nlp.pipe([(doc.text, doc) for doc in docs], as_tuples=True))
    phrases, negatives = (
        fmean(
            tagged[s.start : s.end]._.chunks_confidence
            for tagged, doc in docs
            for s in doc.spans[key]
        )
        for key in ("chunks", "chunks_negatives")
    )
    assert phrases > negatives


@pytest.mark.parametrize(("name", "lang"), [("english", "en"), ("german", "de")])
def test_a_heads_workflow_writes_what_ships(run_workflow, toy_labels, tmp_path, name, lang):
    shutil.copytree(CHECKOUT / "assets/chunks", tmp_path / "assets/chunks")
    run_workflow(f"{name}-head", streusle_train="toy.iob", streusle_dev="toy.iob")
    rebuilt, shipped = (
        read_head(path.read_bytes())[0]
        for path in (
            tmp_path / f"training/{name}/model-last/phrase_tagger/head.safetensors",
            PHRASE_HEADS.file(lang),
        )
    )
    assert rebuilt.plan == shipped.plan


def test_the_shipped_head_is_what_its_config_describes():
    config = spacy.util.load_config(CHECKOUT / "configs/tagger.cfg")
    described = spacy.util.load_model_from_config(config, auto_fill=True).get_pipe("phrase_tagger")
    default = spacy.blank("en").add_pipe("phrase_tagger")
    assert (str(described.plan), described.threshold) == (str(default.plan), default.threshold)


def test_the_workflow_idiom_tagger_gives_a_package_that_works_elsewhere(run_workflow, tmp_path):
    (tmp_path / "texts.txt").write_text(" ".join([*toy.toy_texts(200), "We need hot water."]))
    toy.write_dictionary(tmp_path, [*toy.ENTRIES, "hot water"])
    run_workflow("idiom-tagger", corpus="texts.txt", dictionary="idioms.txt")
    package = ["package", "training/idioms/model-best", "packages", "--build", "none"]
    with contextlib.chdir(tmp_path):
        assert CliRunner().invoke(spacy_app, package).exit_code == 0
    shutil.rmtree(tmp_path / "training")
    nlp = spacy.load(next(tmp_path.glob("packages/*/*/*/config.cfg")).parent)
    assert ("red tape", "red tape") in toy.idioms(nlp("We need time and red tape."))


def test_the_workflow_idiom_heads_writes_what_ships(run_workflow, tmp_path):
    (tmp_path / "assets/idioms").mkdir(parents=True)
    for name in ("en", "de", "en-literal", "de-literal"):
        (tmp_path / f"assets/idioms/{name}.txt").write_text("We need red tape.")
    toy.write_dictionary(tmp_path, ["red tape", "once again"])
    inputs = {f"novels_{lang}": "assets/idioms" for lang in ("en", "de")}
    inputs |= {f"wiktionary_{lang}": "idioms.txt" for lang in ("en", "de")}
    run_workflow("idiom-heads", addresses_since=1984, **inputs)
    for lang in ("en", "de", "xx"):
        rebuilt = tmp_path / f"training/idioms-{lang}/model-last/idiom_tagger/head.safetensors"
        plans = {read_head(path.read_bytes())[0].plan for path in (rebuilt, IDIOM_HEADS.file("en"))}
        assert len(plans) == 1


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "project.yml").write_text("mine")
    with pytest.raises(KpxError, match="holds something else"):
        init(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["project.yml"]
