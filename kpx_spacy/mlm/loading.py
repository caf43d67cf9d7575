"""Reading a masked model and its tokenizer from the hub or a folder.

transformers is imported late, since `known_models` need none of it.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import safetensors.torch
import torch
from huggingface_hub import try_to_load_from_cache

from kpx_spacy.errors import KpxError, check_choice

_MASKED = "a masked language model"
_WEIGHTS = "model.safetensors"
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


@contextmanager
def quiet(*, shows_progress: bool = False) -> Iterator[None]:
    """Keep transformers' reports, such as that on unused weights, off the screen."""
    from transformers.utils import logging

    verbosity, had_progress_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not shows_progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_progress_bar:
            logging.enable_progress_bar()


@contextmanager
def _without_conversion() -> Iterator[None]:
    """Else a thread asks the hub to convert a model's .bin file, and downloads the result too."""
    before = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        os.environ.pop(_NO_CONVERSION, None)
        if before is not None:
            os.environ[_NO_CONVERSION] = before


def _read(load: Callable[..., Any], name: str, kind: str) -> Any:
    """What `load` makes of a folder, or of a hub model. The hub is asked only for what is missing.

    A model stays at the commit that is cached, so its parts fit each other and its stored scores.
    """
    load = partial(load, name, trust_remote_code=False)
    try:
        with _without_conversion():
            if commit := cached_commit(name):
                with suppress(Exception), quiet():
                    return load(revision=commit, local_files_only=True)
            with quiet(shows_progress=not Path(name).is_dir()):
                return load(revision=commit or "main")
    except KpxError:
        raise
    except Exception as error:  # The libraries raise a dozen kinds, among them this very class.
        raise KpxError(f"Cannot load {name!r} as {kind}. {_reason(name, error)}") from error


def cached_commit(name: str) -> str | None:
    config = None if Path(name).is_dir() else cached_file(name, "config.json")
    return config.parent.name if config else None


def cached_file(name: str, file: str) -> Path | None:
    try:
        found = try_to_load_from_cache(name, file)
    except ValueError:  # No hub name, such as a mistyped path. Loading it will say so.
        return None
    return Path(found) if isinstance(found, str) else None


def _reason(name: str, error: Exception) -> str:
    said = " ".join(str(error).strip().splitlines()[:2])
    if isinstance(error, UnpicklingError):
        return (
            "Its pytorch_model.bin is damaged, a Git LFS pointer, or in a format that PyTorch "
            "cannot read safely, such as that before 1.6. Get its weights as model.safetensors."
        )
    if isinstance(error, ImportError):
        return f"It needs another package. ({said})"
    if Path(name).is_dir():
        return f"A file in it is missing or damaged. ({type(error).__name__}: {said})"
    if Path(name).is_absolute() or name.startswith("."):
        said = "There is no such folder."
    return f"Give the hub name or the folder of one. ({said})"


def load_config(name: str, kind: str = _MASKED) -> Any:
    from transformers import AutoConfig

    return _read(AutoConfig.from_pretrained, name, kind)


def load_any_tokenizer(name: str, kind: str) -> Any:
    from transformers import AutoTokenizer

    def load(name: str, **options: Any) -> Any:
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
        # Where the files are missing, transformers makes a tokenizer of special tokens alone.
        if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
            raise KpxError(
                f"{name!r} has no tokenizer. Copy tokenizer.json and tokenizer_config.json into it "
                "from the model that it was trained from."
            )
        return tokenizer

    return _read(load, name, kind)


def load_tokenizer(name: str) -> Any:
    tokenizer = load_any_tokenizer(name, _MASKED)
    if tokenizer.mask_token_id is None:
        raise KpxError(f"{name!r} has no mask token. Choose a masked language model, such as BERT.")
    if not tokenizer.is_fast:
        raise KpxError(
            f"The tokenizer of {name!r} gives no character offsets. "
            "Choose a model that has a tokenizer.json."
        )
    return tokenizer


def load_weights(model_class: Any, name: str, kind: str, *, needs_all: bool) -> tuple[Any, bool]:
    """The model in fp32 and evaluation mode, and whether it is whole. Only its head may not be."""
    options = {"dtype": torch.float32, "output_loading_info": True, "ignore_mismatched_sizes": True}
    model, report = _read(partial(model_class.from_pretrained, **options), name, kind)
    if report["mismatched_keys"]:
        key, found, expected = min(report["mismatched_keys"])
        raise KpxError(
            f"The weights of {name!r} do not fit its config.json: {key} has the shape "
            f"{tuple(found)}, not {tuple(expected)}."
        )
    needed = "" if needs_all else f"{model.base_model_prefix}."
    if missing := sorted(key for key in report["missing_keys"] if key.startswith(needed)):
        raise KpxError(f"The weights of {name!r} are incomplete: {missing[0]} is missing.")
    return model.eval(), not report["missing_keys"]


def load_encoder(name: str) -> tuple[Any, bool]:
    """A masked model, and whether its masked-word head is trained."""
    from transformers import AutoModelForMaskedLM

    return load_weights(AutoModelForMaskedLM, name, _MASKED, needs_all=False)


def plain_tensors(name: str, config: Any) -> dict[str, torch.Tensor]:
    """What the model's one safetensors file holds; nothing unless it is here, whole and plain."""
    file = Path(name, _WEIGHTS) if Path(name).is_dir() else cached_file(name, _WEIGHTS)
    if file and not hasattr(config, "quantization_config"):
        with suppress(OSError, safetensors.SafetensorError):
            return safetensors.torch.load_file(file)
    return {}


def load_masked_model(name: str) -> Any:
    """Like `load_encoder`, but a model whose head would be random is refused."""
    model, has_head = load_encoder(name)
    if not has_head:
        raise no_head_error(name)
    return model


def no_head_error(name: str) -> KpxError:
    return KpxError(
        f"{name!r} has no trained masked-word head, so its scores would be random. "
        "Choose a model that was saved for the fill-mask task."
    )


def choose_adapter(config: Any, adapter: str | None, lang: str | None = None) -> str | None:
    """The X-MOD language to use: the one named, else the model's only one for `lang`."""
    if config.model_type != "xmod":
        if adapter is not None:
            raise KpxError(
                f"The adapter {adapter!r} was asked for, but only X-MOD models have language "
                "adapters. Leave the setting out."
            )
        return None
    if adapter is None:
        fitting = [code for code in config.languages if code.split("_")[0] == lang]
        adapter = fitting[0] if len(fitting) == 1 else config.default_language
    if adapter is None:
        raise KpxError(f"This X-MOD model needs an adapter, one of: {', '.join(config.languages)}.")
    check_choice("adapter", adapter, config.languages)
    return adapter


def max_positions(config: Any, tokenizer_limit: int) -> int:
    """The longest input, with its special tokens. RoBERTa keeps two of its positions for itself."""
    return getattr(config, "max_position_embeddings", tokenizer_limit) - 2


def absolute_name(name: str) -> str:
    """A name for the same model from any working folder."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def model_revision(name: str) -> str:
    """What changes when the model does: its hub commit, or a hash of its folder's files."""
    folder = Path(name)
    if not folder.is_dir():
        if not cached_commit(name):
            load_config(name)
        return str(cached_commit(name))
    digest = hashlib.sha1(usedforsecurity=False)
    for path in sorted(folder.iterdir()):
        if path.suffix in {".safetensors", ".bin", ".json", ".txt", ".model"}:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha1").digest())
    return digest.hexdigest()
