"""Reading a masked model and its tokenizer from the hub or a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from kpx_spacy.errors import KpxError, check_choice


@contextmanager
def quiet(*, shows_progress: bool = False) -> Iterator[None]:
    """Keep transformers' reports, such as that on unused weights, off the screen."""
    logging = transformers.utils.logging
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
def reading(name: str, kind: str = "a masked language model") -> Iterator[None]:
    """Explain a failed load, and show progress only for a download."""
    try:
        is_here = Path(name).is_dir() or transformers.utils.hub.try_to_load_from_cache(
            name, "config.json"
        )
        with quiet(shows_progress=not is_here):
            yield
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        if not Path(name).is_dir() and (Path(name).is_absolute() or name.startswith(".")):
            reason = "There is no such folder."
        raise KpxError(
            f"Cannot load {name!r} as {kind}. Give the hub name or the folder of one. ({reason})"
        ) from error


def load_config(name: str) -> Any:
    with reading(name):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def load_tokenizer(name: str) -> Any:
    with reading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # Where the files are missing, transformers makes a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise KpxError(
            f"{name!r} has no tokenizer. Copy tokenizer.json and tokenizer_config.json into it "
            "from the model that it was trained from."
        )
    if tokenizer.mask_token_id is None:
        raise KpxError(f"{name!r} has no mask token. Choose a masked language model, such as BERT.")
    if not tokenizer.is_fast:
        raise KpxError(
            f"The tokenizer of {name!r} gives no character offsets. "
            "Choose a model that has a tokenizer.json."
        )
    return tokenizer


def load_encoder(name: str) -> tuple[Any, bool]:
    """The model in fp32 and evaluation mode, and whether its masked-word head is trained."""
    with reading(name):
        model, report = transformers.AutoModelForMaskedLM.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
    missing = sorted(report["missing_keys"])
    if inner := [key for key in missing if key.startswith(f"{model.base_model_prefix}.")]:
        raise KpxError(f"The weights of {name!r} are incomplete: {inner[0]} is missing.")
    return model.eval(), not missing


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
        with reading(name):
            return Path(transformers.utils.cached_file(name, "config.json")).parent.name
    digest = hashlib.sha1(usedforsecurity=False)
    for path in sorted(folder.iterdir()):
        if path.suffix in {".safetensors", ".bin", ".json", ".txt", ".model"}:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha1").digest())
    return digest.hexdigest()
