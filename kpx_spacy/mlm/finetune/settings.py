"""What a finetuning run can be told, in Python or in a config file."""

import configparser
from pathlib import Path
from typing import Any, Literal, Self

from confection import Config
from pydantic import Field

from kpx_spacy.errors import KpxError
from kpx_spacy.settings import Settings

_SECTION = "finetune"


class FinetuneSettings(Settings, frozen=True):
    """The settings of a run. configs/finetune.cfg explains each."""

    model: str | None = None
    adapter: str | None = None
    remove_repeats: bool = True
    held_out_share: float = Field(default=0.05, gt=0, lt=1)
    block_pieces: int = Field(default=128, ge=8)
    masks: Literal["spans", "pieces"] = "spans"
    mask_share: float = Field(default=0.15, gt=0, lt=1)
    max_span_words: int = Field(default=6, ge=1)
    train: Literal["all", "upper_layers", "adapter"] = "upper_layers"
    dropout: bool = False
    epochs: int = Field(default=3, ge=1)
    max_steps: int | None = Field(default=None, ge=1)
    batch_size: int = Field(default=16, ge=1)
    learning_rate: float = Field(default=5e-5, gt=0)
    warmup_share: float = Field(default=0.06, ge=0, lt=1)
    weight_decay: float = Field(default=0.01, ge=0)
    seed: int = Field(default=0, ge=0)
    device: str = "auto"
    precision: str = "auto"
    checkpoint_minutes: float = Field(default=5, ge=0)

    @classmethod
    def load(cls, config: Path | str | None = None, **overrides: Any) -> Self:
        """The defaults, then a config file's values, then the overrides that are not None."""
        values = _read_config(Path(config)) if config else {}
        values |= {name: value for name, value in overrides.items() if value is not None}
        return cls(**values)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = Config().from_str(path.read_text(encoding="utf-8-sig"))
    except (configparser.Error, ValueError) as error:
        reason = " ".join(str(error).split())
        raise KpxError(f"Cannot read {path} as a config file in UTF-8: {reason}") from None
    if list(config) != [_SECTION]:
        raise KpxError(f"{path} must have one section, [{_SECTION}], as configs/finetune.cfg has.")
    return dict(config[_SECTION])
