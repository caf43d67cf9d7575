import json
import random
from pathlib import Path

import pytest
import spacy
from confection import Config
from typer.testing import CliRunner

from kpx_spacy.cli import app
from kpx_spacy.corpus.finetuning import finetune_corpus
from kpx_spacy.corpus.tokens.passages import Passages
from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.text.documents import Document
from tests.tiny_models import TRAINING_TEXT

CONFIGS = Path(__file__).parents[2] / "configs"
GERMAN = TRAINING_TEXT[3].replace(".", "").split()
TEXTS = [" ".join(random.Random(n).choices(GERMAN, k=40)) + "." for n in range(8)]


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("de")


def passages_of(texts, nlp, **options):
    passages = Passages([Document(str(n), text) for n, text in enumerate(texts)], nlp, **options)
    return ["".join(w + " " * s for w, s in zip(*p, strict=True)).strip() for p in passages]


def test_repeated_documents_and_footers_are_read_once(nlp):
    texts = ["Eins, zwei.\n\nSeite 1 von 9", "Drei\nvier.\n\nSEITE 2 von 9", "Eins, zwei.", " "]
    assert passages_of(texts, nlp) == ["Eins, zwei. Seite 1 von 9", "Drei vier."]
    assert passages_of(texts, nlp, remove_repeats=False) == [" ".join(t.split()) for t in texts[:3]]


def test_a_long_document_is_cut_between_sentences(nlp):
    text = " ".join(TEXTS)
    assert passages_of([text], nlp) == [" ".join(TEXTS[:5]), " ".join(TEXTS[5:])]


def test_texts_docs_and_repeats_give_the_same_model(tiny_model, tmp_path, nlp):
    settings = FinetuneSettings(model=tiny_model(), max_steps=2)
    first = finetune_corpus(iter(TEXTS), tmp_path, settings, lang="de")
    again = finetune_corpus(nlp.pipe(TEXTS * 2), tmp_path, settings, lang="de")
    assert (first.steps_already_done, again.steps_already_done) == (0, 2)


def test_the_command_trains_a_selection_with_a_config(tiny_model, tmp_path):
    records = [{"text": text, "meta": {"lang": "de"}} for text in TEXTS]
    records += [{"text": " ".join(TRAINING_TEXT[:3]), "meta": {"lang": "en"}}] * 30
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    arguments = [
        "finetune",
        str(tmp_path / "corpus.jsonl"),
        f"--out={tmp_path / 'model'}",
        f"--config={CONFIGS / 'finetune-thesis.cfg'}",
        f"--model={tiny_model('xmod')}",
        *["--where=lang=de", "--epochs=2", "--adapter="],
    ]
    output = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    record = json.loads((tmp_path / "model" / "finetuning.json").read_text())
    assert "{loss_before:.3f} before, {loss_after:.3f} after".format(**record["report"]) in output
    assert record["settings"].items() >= {"adapter": "de_CH", "epochs": 2, "batch_size": 4}.items()
    assert "already trained" in CliRunner().invoke(app, arguments).stdout


def test_a_dry_run_foretells_the_steps_and_writes_nothing(tiny_model, tmp_path):
    settings, out = FinetuneSettings(model=tiny_model(), batch_size=2), tmp_path / "model"
    estimate = finetune_corpus(TEXTS, out, settings, lang="de", dry_run=True)
    assert not out.exists()
    assert estimate.seconds > 0
    report = finetune_corpus(TEXTS, out, settings, lang="de")
    assert (estimate.steps_left, estimate.training_pieces) == (report.steps, report.training_pieces)
    (tmp_path / "corpus.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in TEXTS))
    arguments = ["finetune", str(tmp_path / "corpus.jsonl"), f"--out={out}", "--lang=de"]
    arguments += [f"--model={tiny_model()}", "--batch-size=2", "--dry-run"]
    assert f" 0 of {report.steps} steps left" in CliRunner().invoke(app, arguments).stdout


def test_the_default_config_lists_every_default():
    assert Config().from_disk(CONFIGS / "finetune.cfg")["finetune"] == dict(FinetuneSettings())


def test_the_swissbert_config_is_the_thesis_config_with_its_model():
    swissbert = {"model": "ZurichNLP/swissbert", "adapter": "de_CH"}
    thesis = FinetuneSettings.load(CONFIGS / "finetune-thesis.cfg", **swissbert)
    assert FinetuneSettings.load(CONFIGS / "finetune-swissbert.cfg") == thesis
    assert (thesis.block_pieces, thesis.learning_rate, thesis.epochs) == (512, 1e-5, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[finetune]\nepoch = 2", "Unknown setting 'epoch'. Is it epochs"),
        ("[finetune]\nepochs = 0", "epochs cannot be 0"),
        ('[finetune]\nmasks = "words"', "'spans' or 'pieces'"),
        ("[training]\nepochs = 2", r"one section, \[finetune\]"),
        ("epochs = 2", "Cannot read"),
        ("[finetune]\nepochs = 2\nepochs = 3", "Cannot read"),
    ],
)
def test_a_faulty_config_is_explained(tmp_path, text, message):
    (tmp_path / "my.cfg").write_text(text)
    with pytest.raises(KpxError, match=message):
        FinetuneSettings.load(tmp_path / "my.cfg")
