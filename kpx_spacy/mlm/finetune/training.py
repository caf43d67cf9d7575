"""The optimiser's steps. Each depends only on the seed, its number and the state before it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.devices import DTYPES
from kpx_spacy.mlm.finetune.blocks import Blocks
from kpx_spacy.mlm.finetune.masking import Masker
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.mlm.general import GeneralForward
from kpx_spacy.mlm.passes import Batch

_MAX_GRADIENT_NORM = 1.0
_ORDER, _MASKS = 1, 2  # Independent random streams of one seed.


class Training:
    """A model on its way through the epochs. `settings` has its adapter and precision resolved."""

    def __init__(self, model: Any, blocks: Blocks, masker: Masker) -> None:
        self.model, self._blocks, self._masker = model, blocks, masker
        self._settings = settings = masker.settings
        self._steps_per_epoch = math.ceil(len(blocks) / settings.batch_size)
        self.n_steps = settings.epochs * self._steps_per_epoch
        self.n_steps = min(self.n_steps, settings.max_steps or self.n_steps)
        self.step = 0
        self._order = np.empty(0, dtype=np.int64)
        self._forward = GeneralForward(model, DTYPES[settings.precision])
        _freeze(model, settings)
        _let_adapters_autocast(model)
        self._trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        matrices = [p for p in self._trained.values() if p.ndim > 1]
        vectors = [p for p in self._trained.values() if p.ndim <= 1]
        groups: list[dict] = [{"params": matrices}, {"params": vectors, "weight_decay": 0.0}]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
        self._scaler = torch.GradScaler(model.device.type, enabled=settings.precision == "fp16")

    def take_step(self) -> int:
        """Train on the next batch, and return its number of pieces."""
        settings = self._settings
        epoch, place = divmod(self.step, self._steps_per_epoch)
        if place == 0 or not len(self._order):
            random = np.random.default_rng([settings.seed, _ORDER, epoch])
            self._order = random.permutation(len(self._blocks))
        blocks = self._blocks[self._order[place * settings.batch_size :][: settings.batch_size]]
        random = np.random.default_rng([settings.seed, _MASKS, self.step])
        batch = self._masker(blocks, random)
        torch.manual_seed(random.integers(2**63))
        for group in self._optimizer.param_groups:
            group["lr"] = self.learning_rate()
        self.model.train(settings.dropout)
        loss = _summed_loss(self._forward, batch) / max(len(batch.targets), 1)
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self._trained.values(), _MAX_GRADIENT_NORM)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        self.step += 1
        return blocks.ids.size

    def learning_rate(self) -> float:
        """A linear rise, then a linear fall. No step has a rate of 0."""
        n_warmup = math.floor(self._settings.warmup_share * self.n_steps)
        rise = (self.step + 1) / (n_warmup + 1)
        fall = (self.n_steps - self.step) / (self.n_steps - n_warmup)
        return self._settings.learning_rate * min(rise, fall)

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """All that `restore` needs: tensors, and plain values."""
        tensors = {f"weights/{name}": p.detach() for name, p in self._trained.items()}
        for index, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in moments.items()}
        return tensors, {"step": self.step, "scaler": self._scaler.state_dict()}

    def restore(self, tensors: dict[str, Tensor], values: dict[str, Any]) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups[group][name] = tensor
        for name, weights in groups.pop("weights").items():
            self._trained[name].detach().copy_(weights)
        moments = {int(index): group for index, group in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        self._scaler.load_state_dict(values["scaler"])
        self.step = values["step"]


@torch.no_grad()
def mean_loss(model: Any, batches: Iterable[Batch], precision: str = "fp32") -> float:
    """The cross-entropy in nats for each masked piece."""
    forward = GeneralForward(model.eval(), DTYPES[precision])
    sums = [(_summed_loss(forward, batch).item(), len(batch.targets)) for batch in batches]
    return sum(loss for loss, _ in sums) / max(sum(n_pieces for _, n_pieces in sums), 1)


def _summed_loss(forward: GeneralForward, batch: Batch) -> Tensor:
    logits = forward.logits(batch)
    targets = torch.from_numpy(batch.targets).to(logits.device)
    return F.cross_entropy(logits, targets, reduction="sum")


def _let_adapters_autocast(model: Any) -> None:
    """X-MOD writes an adapter's output into an fp32 tensor, and fails if it has fewer bits."""
    for name, module in model.named_modules():
        if name.split(".")[-2:-1] == ["adapter_modules"]:
            module.register_forward_hook(lambda _, inputs, output: output.to(inputs[0].dtype))


def _freeze(model: Any, settings: FinetuneSettings) -> None:
    """Leave gradients on only for the part that `settings.train` names."""
    if settings.train == "adapter" and settings.adapter is None:
        raise KpxError('train = "adapter" needs an X-MOD model. Choose another part to train.')
    model.requires_grad_(settings.train != "adapter")
    for name, parameter in model.named_parameters():
        # Weight decay would wear away the adapters of other languages.
        if ".adapter_modules." in name:
            parameter.requires_grad_(f".adapter_modules.{settings.adapter}." in name)
    if settings.train == "upper_layers":
        for name, parameter in model.base_model.named_parameters():
            if "embeddings." in name:
                parameter.requires_grad_(False)
        stacks = (module for module in model.modules() if isinstance(module, nn.ModuleList))
        layers = max(stacks, key=len)
        layers[: len(layers) // 3].requires_grad_(False)
