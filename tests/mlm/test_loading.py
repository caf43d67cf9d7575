"""Models as they come from a hub, and folders that are old, incomplete or damaged."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from weakref import WeakValueDictionary

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import sentencepiece
import torch
import transformers
from huggingface_hub.utils import _http, httpx

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm import loading
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.general import GeneralForward
from kpx_spacy.mlm.passes import Batch
from tests.tiny_models import TRAINING_TEXT

NAME = "someone/tiny"


class Hub:
    """Serves one folder in place of the network."""

    def __init__(self, folder):
        self.folder, self.commit, self.requests = folder, "a" * 40, []

    def __call__(self, request):
        self.requests.append(request.url.path)
        if "/tree/" in request.url.path:
            return httpx.Response(200, json=[])
        if request.url.path.startswith("/api/"):
            return httpx.Response(200, json={"id": NAME, "sha": self.commit})
        *_, revision, name = request.url.path.split("/")
        headers = {"X-Repo-Commit": self.commit if revision == "main" else revision}
        if not (self.folder / name).is_file():
            return httpx.Response(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        data = (self.folder / name).read_bytes()
        headers |= {"ETag": hashlib.sha1(data).hexdigest(), "Content-Length": str(len(data))}
        return httpx.Response(200, headers=headers, content=data)


@pytest.fixture(autouse=True)
def no_earlier_engines(monkeypatch):
    monkeypatch.setattr("kpx_spacy.mlm.engine._engines", WeakValueDictionary())


@pytest.fixture
def folder(tiny_model, tmp_path):
    return Path(shutil.copytree(tiny_model(), tmp_path / "model"))


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    hub = Hub(folder)
    client = httpx.Client(transport=httpx.MockTransport(hub))
    monkeypatch.setattr(_http, "_GLOBAL_CLIENT", client)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    return hub


def load_all(name):
    engine = shared_engine(str(name), device="cpu", precision="fp32")
    engine.load()
    return engine.identity


def convert_to_bin(folder, **options):
    weights = folder / "model.safetensors"
    state = {key: value.clone() for key, value in safetensors.torch.load_file(weights).items()}
    torch.save(state, folder / "pytorch_model.bin", **options)
    weights.unlink()
    return folder / "pytorch_model.bin"


def change_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("has_bin", [False, True])
def test_a_cached_model_loads_without_the_network(hub, has_bin):
    if has_bin:
        convert_to_bin(hub.folder)
    identity = load_all(NAME)
    assert identity.revision == hub.commit
    hub.requests.clear()
    assert load_all(NAME) == identity
    assert hub.requests == []


def test_a_half_cached_model_is_completed_at_its_own_commit(hub):
    loading.load_config(NAME)
    first, hub.commit = hub.commit, "b" * 40
    assert load_all(NAME).revision == first
    snapshots = Path(huggingface_hub.constants.HF_HUB_CACHE).glob("*/snapshots/*/model.safetensors")
    assert [path.parent.name for path in snapshots] == [first]


def test_a_bin_file_starts_no_conversion_on_the_hub(hub, monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr("transformers.modeling_utils.Thread", lambda **_: pytest.fail("a thread"))
    convert_to_bin(hub.folder)
    load_all(NAME)
    assert "DISABLE_SAFETENSORS_CONVERSION" not in os.environ


def in_16_bits(model, folder):
    model.half().save_pretrained(folder)


def in_shards(model, folder):
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="40KB")


def with_a_decoder_of_its_own(model, folder):
    model.config.tie_word_embeddings = False
    type(model)(model.config).save_pretrained(folder)


def with_old_names(model, folder):
    tensors = safetensors.torch.load_file(folder / "model.safetensors")
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value.clone()
        for name, value in tensors.items()
    }
    safetensors.torch.save_file(renamed, folder / "model.safetensors")


@pytest.mark.parametrize("save", [in_16_bits, in_shards, with_a_decoder_of_its_own, with_old_names])
@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta"])
def test_weights_are_read_as_transformers_reads_them(tiny_model, tmp_path, family, save):
    folder = Path(shutil.copytree(tiny_model(family), tmp_path / "model"))
    save(loading.load_masked_model(tiny_model(family)), folder)
    batch = Batch([np.arange(5, 25).reshape(2, 10)], np.array([1, 14]), np.array([7, 8]))
    theirs = GeneralForward(loading.load_masked_model(str(folder)), torch.float32)
    ours = shared_engine(str(folder), device="cpu", precision="fp32").forward
    with torch.inference_mode():
        torch.testing.assert_close(ours.log_probs(batch), theirs.log_probs(batch))


def test_the_fast_path_imports_none_of_the_slow_modules(tiny_model):
    program = f"""
import sys
import kpx_spacy.mlm.states
from kpx_spacy.mlm.engine import shared_engine
shared_engine({tiny_model()!r}).load()
print([name for name in ("transformers.modeling_utils", "sympy", "scipy") if name in sys.modules])
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.stdout.strip() == "[]", output.stderr


def cut_off(path):
    path.write_bytes(path.read_bytes()[:5000])


FAULTS = {
    "weights cut off": (lambda f: cut_off(f / "model.safetensors"), "missing or damaged"),
    "bin cut off": (lambda f: cut_off(convert_to_bin(f)), "missing or damaged"),
    "bin before 1.6": (
        lambda f: convert_to_bin(f, _use_new_zipfile_serialization=False),
        "before 1.6.*model.safetensors",
    ),
    "LFS pointer": (lambda f: convert_to_bin(f).write_text("version 1\nsize 9\n"), "Git LFS"),
    "other sizes": (
        lambda f: change_config(f, max_position_embeddings=50),
        r"position_embeddings.weight has the shape \(514, 32\), not \(50, 32\)",
    ),
    "mistyped value": (lambda f: change_config(f, hidden_size="wide"), "hidden_size"),
    "empty tokenizer": (lambda f: (f / "tokenizer.json").write_text("{}"), "missing or damaged"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_folder_is_explained(folder, fault):
    damage, message = FAULTS[fault]
    damage(folder)
    with pytest.raises(KpxError, match=message):
        load_all(folder)


def test_a_package_that_a_tokenizer_needs_is_named(folder, monkeypatch):
    def needs_a_package(*_, **__):
        raise ImportError("You need to install sacremoses to use FlaubertTokenizer.")

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", needs_a_package)
    with pytest.raises(KpxError, match=r"another package.*sacremoses"):
        load_all(folder)


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_a_checkpoint_without_its_tokenizer_is_refused(tiny_model, tmp_path, family):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(f"{tiny_model(family)}/{name}", tmp_path)
    with pytest.raises(KpxError, match="has no tokenizer"):
        load_all(tmp_path)


def test_a_sentencepiece_file_serves_as_the_tokenizer(tiny_model, tmp_path):
    shutil.copy(f"{tiny_model('xlm-roberta')}/config.json", tmp_path)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TRAINING_TEXT),
        model_prefix=tmp_path / "sentencepiece.bpe",
        vocab_size=120,
        minloglevel=2,
    )
    own = sentencepiece.SentencePieceProcessor(str(tmp_path / "sentencepiece.bpe.model"))
    text = "We cut the red tape"
    assert loading.load_tokenizer(str(tmp_path)).tokenize(text) == own.encode(text, out_type=str)
