import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import Aligner, Sentence
from kpx_spacy.mlm.finetune.blocks import pack
from kpx_spacy.mlm.finetune.folder import RECORD, WORK_FOLDER, ModelFolder
from kpx_spacy.mlm.finetune.masking import Masker
from kpx_spacy.mlm.finetune.run import finetune
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.mlm.finetune.training import Training, mean_loss
from kpx_spacy.mlm.loading import load_masked_model
from tests.tiny_models import FAMILIES, SIZES

WORDS = ["red", "tape", "cold", "feet", "blow", "off", "some", "steam"]
PASSAGES = [Sentence(random.Random(n).choices(WORDS, k=20), [True] * 20) for n in range(20)]
QUICK = {"block_pieces": 32, "batch_size": 4, "max_steps": 8, "learning_rate": 0.01}


class Killed(BaseException):
    pass


def kill_at(last_step):
    def progress(step, n_steps):
        if step == last_step:
            raise Killed

    return progress


def weights(folder):
    return load_file(Path(folder, "model.safetensors"))


def changed(folder, other):
    before = weights(other)
    return {name for name, value in weights(folder).items() if not value.equal(before[name])}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def train(tiny_model):
    def run(out, family="roberta", progress=None, passages=PASSAGES, **settings):
        values = {"model": tiny_model(family), "device": "cpu", "precision": "fp32"} | QUICK
        settings = FinetuneSettings(**values | settings)
        return finetune(passages, out, settings, lang="de", progress=progress)

    return run


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_learns_and_loads_with_transformers(train, tmp_path, family):
    report = train(tmp_path, family)
    assert report.loss_after < report.loss_before - 0.5
    model = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path)
    inputs = transformers.AutoTokenizer.from_pretrained(tmp_path)("red tape", return_tensors="pt")
    assert model(inputs["input_ids"]).logits.isfinite().all()
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "modernbert"])
def test_loss_and_step_match_the_plain_forward_pass(tiny_model, family):
    settings = FinetuneSettings(**QUICK | {"batch_size": 99}, train="all", precision="fp32")
    aligner, batches = Aligner(tiny_model(family)), []

    class RecordingMasker(Masker):
        def __call__(self, blocks, random):
            batches.append(super().__call__(blocks, random))
            return batches[-1]

    ours, plain = (load_masked_model(tiny_model(family)) for _ in range(2))
    training = Training(ours, pack(PASSAGES, aligner, 32), RecordingMasker(settings, 4, 99))
    training.take_step()
    ids, labels = batches[0].blocks[0], np.full(batches[0].blocks[0].size, -100)
    labels[batches[0].positions] = batches[0].targets
    loss = plain(torch.tensor(ids), labels=torch.tensor(labels).view(ids.shape)).loss
    assert mean_loss(plain, batches) == pytest.approx(loss.item(), abs=1e-5)
    loss.backward()
    # AdamW's first step is the learning rate against the sign of the gradient.
    for after, before in zip(ours.parameters(), plain.parameters(), strict=True):
        moved = (before - after)[before.grad.abs() > 1e-4]
        assert torch.allclose(moved, 0.01 * before.grad[before.grad.abs() > 1e-4].sign(), atol=1e-3)


def test_the_learning_rate_rises_then_falls(tiny_model):
    settings = FinetuneSettings(**QUICK, warmup_share=0.4, precision="fp32")
    blocks = pack(PASSAGES, Aligner(tiny_model()), 32)
    training, rates = Training(load_masked_model(tiny_model()), blocks, Masker(settings, 4, 9)), []
    for training.step in range(8):
        rates.append(100 * training.learning_rate())
    assert rates == pytest.approx([0.25, 0.5, 0.75, 1, 0.8, 0.6, 0.4, 0.2])


def test_the_seed_decides_the_weights_and_leaves_torchs_alone(train, tmp_path):
    train(tmp_path / "a", dropout=True)
    torch.manual_seed(123)
    state = torch.get_rng_state()
    train(tmp_path / "b", dropout=True)
    assert torch.get_rng_state().equal(state)
    train(tmp_path / "c", dropout=True, seed=1)
    assert not changed(tmp_path / "a", tmp_path / "b")
    assert changed(tmp_path / "a", tmp_path / "c")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"train": "all", "dropout": True, "masks": "pieces", "precision": "bf16"},
        {"family": "xmod", "train": "adapter", "precision": "fp16"},
    ],
)
def test_a_killed_run_resumes_and_ends_in_the_same_weights(train, tmp_path, settings):
    whole, resumed = train(tmp_path / "whole", **settings), tmp_path / "resumed"
    for step in (2, 7):
        with pytest.raises(Killed):
            train(resumed, progress=kill_at(step), checkpoint_minutes=0, **settings)
        assert [path.name for path in resumed.iterdir()] == [WORK_FOLDER]
    report = train(resumed, **settings)
    assert (report, report.steps_already_done) == (whole, 7)
    assert not changed(resumed, tmp_path / "whole")
    assert not (resumed / WORK_FOLDER).exists()


@pytest.mark.parametrize("other", [{"seed": 1}, {"passages": PASSAGES[1:]}, {"family": "bert"}])
def test_another_job_reuses_neither_checkpoint_nor_model(train, tmp_path, other):
    with pytest.raises(Killed):
        train(tmp_path, progress=kill_at(2), checkpoint_minutes=0)
    assert train(tmp_path, **other).steps_already_done == 0
    assert train(tmp_path).steps_already_done == 0


def test_a_finished_run_is_not_repeated(train, tmp_path):
    first = train(tmp_path)
    (tmp_path / "README.md").write_text("My model")
    before = contents(tmp_path)
    assert train(tmp_path, progress=kill_at(0)) == first
    assert contents(tmp_path) == before


@pytest.mark.parametrize("n_moves", range(5))
def test_a_half_written_model_does_not_load_and_is_mended(train, tmp_path, monkeypatch, n_moves):
    train(tmp_path, "bert", max_steps=1)
    replace, moves = Path.replace, []

    def dying_replace(path, target):
        if len(moves) == n_moves:
            raise Killed
        moves.append(replace(path, target))

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", dying_replace)
        train(tmp_path, max_steps=1)
    with pytest.raises((OSError, ValueError)):
        transformers.AutoModelForMaskedLM.from_pretrained(tmp_path)
    train(tmp_path, max_steps=1)
    assert load_masked_model(str(tmp_path)).config.model_type == "roberta"


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize("name", ["notes.txt", "config.json", RECORD])
def test_files_that_we_did_not_write_are_kept(train, tmp_path, name, has_model):
    if has_model:
        train(tmp_path, max_steps=1)
    (tmp_path / name).write_text(json.dumps({"mine": True}))
    before = contents(tmp_path)
    with pytest.raises(KpxError, match="did not write"):
        train(tmp_path)
    assert contents(tmp_path) == before


def test_the_base_model_a_file_and_a_busy_folder_are_refused(train, tmp_path):
    train(tmp_path, max_steps=1)
    with pytest.raises(KpxError, match="model to start from"):
        train(tmp_path, model=str(tmp_path))
    with pytest.raises(KpxError, match="is a file"):
        train(tmp_path / RECORD)
    with ModelFolder(tmp_path).claimed(), pytest.raises(KpxError, match="Another run"):
        train(tmp_path)


def test_a_damaged_checkpoint_is_named(train, tmp_path):
    with pytest.raises(Killed):
        train(tmp_path, progress=kill_at(1), checkpoint_minutes=0)
    (checkpoint,) = tmp_path.rglob("*.checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    with pytest.raises(KpxError, match="Delete it"):
        train(tmp_path)


@pytest.mark.parametrize("part", ["all", "upper_layers", "adapter"])
def test_only_the_named_part_and_language_change(train, tiny_model, tmp_path, part):
    train(tmp_path, "xmod", train=part, adapter="fr_CH")
    names = changed(tmp_path, tiny_model("xmod"))
    assert {name.split(".")[6] for name in names if "adapter_modules" in name} == {"fr_CH"}
    assert any("attention" in name for name in names) == (part != "adapter")
    assert any("embeddings" in name for name in names) == (part == "all")


@pytest.mark.parametrize("model_type", ["bert", "modernbert"])
def test_the_lowest_third_of_the_layers_stays_fixed(model_type):
    sizes = SIZES | {"num_hidden_layers": 3, "vocab_size": 9, "pad_token_id": 1}
    config = transformers.AutoConfig.for_model(model_type, **sizes)
    model = transformers.AutoModelForMaskedLM.from_config(config)
    Training(model, [None], Masker(FinetuneSettings(precision="fp32"), 4, 9))
    trained = [name for name, parameter in model.named_parameters() if parameter.requires_grad]
    assert {part for name in trained for part in name.split(".") if part.isdigit()} == {"1", "2"}
    assert not any("embeddings" in name for name in trained)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": "adapter"}, "needs an X-MOD model"),
        ({"adapter": "de_CH"}, "only X-MOD"),
        ({"family": "xmod", "adapter": "xx"}, "Unknown adapter"),
        ({"learning_rate": 1e30}, "diverged"),
        ({"family": "bert", "passages": [Sentence("世" * 99, [True] * 99)]}, "knows none"),
    ],
)
def test_a_run_that_cannot_work_says_why_and_saves_no_model(train, tmp_path, settings, message):
    with pytest.raises(KpxError, match=message):
        train(tmp_path, **settings)
    assert not (tmp_path / "config.json").exists()
