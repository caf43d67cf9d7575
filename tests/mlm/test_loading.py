"""Models as they come from a hub, and folders that are old, incomplete or damaged."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import safetensors.torch
import sentencepiece
import torch
import transformers
from huggingface_hub.utils import _http, httpx

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm import loading
from kpx_spacy.mlm.engine import shared_engine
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
        lambda f: change_config(f, intermediate_size=50),
        r"intermediate.dense.bias has the shape \(48,\), not \(50,\)",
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
