"""A torch head as a thinc layer, so that spaCy's loop trains it, and as a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import srsly
import torch
from thinc.api import ArgsKwargs, Model, PyTorchShim, xp2torch

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.tagger.features import Reading
from kpx_spacy.tagger.heads.head import Head, Lesson
from kpx_spacy.tagger.rows import MAX_PHRASE_WORDS, MAX_ROW_WORDS, Rows

_FACTS = "facts.json"


@dataclass(frozen=True, repr=False)
class HeadPlan:
    """What a config says of a head."""

    build: partial  # from the numbers of inputs and labels
    reading: Reading
    max_words: int
    context_words: int = 0
    ranks: bool = False
    links: bool = False  # It links members, at most `max_words` apart, and judges no spans.
    clues: tuple[str, ...] = ()  # what it reads from a Doc besides its words
    reads_title: bool = False

    def __post_init__(self) -> None:
        check_range("max_words", self.max_words, 1, MAX_PHRASE_WORDS)
        check_range("context_words", self.context_words, 0, MAX_ROW_WORDS)

    def __repr__(self) -> str:
        """All that trained weights depend on. Saved heads hold it, so it must never change."""
        settings = [self.build.keywords, self.reading, self.context_words]
        return " ".join(map(str, [self.build.func.__name__, *settings]))


@dataclass(frozen=True)
class HeadFacts:
    """What the encoder and the training data add."""

    plan: str
    n_inputs: int
    labels: list[str]
    min_words: int
    fingerprint: list[float]  # of a frozen encoder


def head_layer(plan: HeadPlan, learn_rate_factor: float = 1.0, **training: Any) -> Model:
    """A layer from (features, rows, lesson) to the head's output. `build_head` gives it weights.

    `training` holds the head's settings that only change how it learns.
    """
    attrs = {
        "plan": plan,
        "learn_rate_factor": learn_rate_factor,
        "training": training,
        "facts": None,
    }
    return Model("phrase_head", _forward, attrs=attrs)


def build_head(layer: Model, facts: HeadFacts) -> Head:
    module = layer.attrs["plan"].build(facts.n_inputs, len(facts.labels), **layer.attrs["training"])
    layer.shims[:] = [_HeadShim(module, {"lr_scale": layer.attrs["learn_rate_factor"]})]
    layer.attrs["facts"] = facts
    return module


def head_to_bytes(layer: Model, *, half: bool = False) -> bytes:
    """One safetensors file. The facts are a tensor too: the library reads no header from bytes."""
    facts = bytearray(srsly.json_dumps(asdict(layer.attrs["facts"])).encode())
    module = layer.shims[0]._model
    weights = {name: value.cpu() for name, value in module.state_dict().items()}
    if half:  # Buffers hold sums, which would overflow.
        weights |= {name: weights[name].half() for name, _ in module.named_parameters()}
    return safetensors.torch.save(weights | {_FACTS: torch.frombuffer(facts, dtype=torch.uint8)})


def read_head(data: bytes) -> tuple[HeadFacts, dict[str, torch.Tensor]]:
    weights = safetensors.torch.load(data)
    return HeadFacts(**srsly.json_loads(weights.pop(_FACTS).numpy().tobytes())), weights


def load_head(layer: Model, facts: HeadFacts, weights: dict[str, torch.Tensor]) -> None:
    if facts.plan != str(layer.attrs["plan"]):
        raise KpxError(
            f"The saved head was trained as {facts.plan}, but the config asks for "
            f"{layer.attrs['plan']}. Leave the settings of `head` as they were, or train again."
        )
    # The initial weights are thrown away, and must not use up the caller's random numbers.
    with torch.random.fork_rng(devices=[]):
        build_head(layer, facts).load_state_dict(weights)


def _forward(
    layer: Model, inputs: tuple[Any, Rows, Lesson | None], is_train: bool
) -> tuple[np.ndarray, Callable]:
    vectors, rows, lesson = inputs
    shim: Any = layer.shims[0]
    features = xp2torch(vectors, device=shim.device)
    features.requires_grad_(is_train and not layer.attrs["facts"].fingerprint)
    output, backward = shim(ArgsKwargs((features, rows, lesson), {}), is_train)

    def backprop(weight: float) -> np.ndarray | None:
        backward(ArgsKwargs((output,), {"grad_tensors": torch.full_like(output, weight)}))
        return None if features.grad is None else features.grad.cpu().numpy()

    return output.detach().cpu().numpy(), backprop


class _HeadShim(PyTorchShim):
    def finish_update(self, optimizer: Any) -> None:
        scaled: Any = partial(optimizer, lr_scale=self.cfg["lr_scale"])
        super().finish_update(scaled)

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        """Thinc's shim looks for averaged weights under keys that its optimiser does not use."""
        averages = {
            weight: xp2torch(params[self.id, name], device=self.device)
            for name, weight in self._model.named_parameters()
            if (self.id, name) in params
        }
        backup = {weight: weight.data for weight in averages}
        try:
            for weight, average in averages.items():
                weight.data = average
            yield
        finally:
            for weight, data in backup.items():
                weight.data = data
