"""A finetuning run from passages of text to a saved model."""

import hashlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm import loading
from kpx_spacy.mlm.alignment import Aligner, Sentence
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.devices import choose_device, choose_precision, enough_memory
from kpx_spacy.mlm.finetune.blocks import Blocks, pack
from kpx_spacy.mlm.finetune.folder import ModelFolder
from kpx_spacy.mlm.finetune.masking import Masker
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.mlm.finetune.training import Training, mean_loss
from kpx_spacy.mlm.passes import Batch
from kpx_spacy.wording import counted, duration

Progress = Callable[[int, int], None]

# A dry run takes this many steps after the first, or stops after this long.
_TIMED_STEPS, _TIMING_SECONDS = 5, 10


@dataclass(frozen=True)
class FinetuneReport:
    """Losses are in nats for each masked piece of the held-out text, under the same masks."""

    base_model: str
    training_pieces: int
    held_out_pieces: int
    steps: int
    loss_before: float
    loss_after: float
    # These two describe one call, not the model.
    steps_already_done: int = field(default=0, compare=False)
    pieces_per_second: float | None = field(default=None, compare=False)

    def __str__(self) -> str:
        speed = f", {self.pieces_per_second:,.0f} pieces/s" if self.pieces_per_second else ""
        lines = [
            f"{self.base_model} {'is trained' if speed else 'was already trained'} on "
            f"{self.training_pieces:,} pieces ({self.steps:,} steps{speed}).",
            f"Held-out loss on {self.held_out_pieces:,} pieces: "
            f"{self.loss_before:.3f} before, {self.loss_after:.3f} after.",
        ]
        if self.loss_after >= self.loss_before:
            lines.append("The model did not improve. Try more text or a lower learning rate.")
        return "\n".join(lines)


@dataclass(frozen=True)
class FinetuneEstimate:
    """The work that a run has left."""

    base_model: str
    device: str
    precision: str
    training_pieces: int
    steps: int
    steps_left: int
    seconds: float

    def __str__(self) -> str:
        return (
            f"Model: {self.base_model} ({self.precision} on {self.device}): "
            f"{counted(self.training_pieces, 'piece')} to train on, "
            f"{self.steps_left:,} of {counted(self.steps, 'step')} left\n"
            f"Estimated time: {duration(self.seconds)}"
        )


def finetune(
    passages: Iterable[Sentence],
    out: Path | str,
    settings: FinetuneSettings,
    *,
    lang: str,
    progress: Progress | None = None,
) -> FinetuneReport:
    """Train on stretches of running text, such as paragraphs, and save the model in `out`.

    The same call resumes a run that was killed, and does nothing if the model is there already.
    `lang` picks the model and adapter where `settings` names none. `progress` gets the steps done
    and the steps in all.
    """
    run = _prepared(passages, Path(out), settings, lang)
    if finished := run.finished_report():
        return finished
    with run.folder.claimed(), run.on_device():
        return run.train(progress)


def rehearse(
    passages: Iterable[Sentence], out: Path | str, settings: FinetuneSettings, *, lang: str
) -> FinetuneEstimate:
    """What `finetune` would do, timed on a few real steps. Nothing is written."""
    run = _prepared(passages, Path(out), settings, lang)
    with run.on_device():
        return run.rehearse()


def _prepared(
    passages: Iterable[Sentence], out: Path, settings: FinetuneSettings, lang: str
) -> _Run:
    folder = ModelFolder(out)
    folder.check_is_ours(unless_finished=True)
    if settings.model and Path(settings.model).resolve() == folder.path.resolve():
        raise KpxError(f"{out} holds the model to start from. Give another folder for the result.")
    return _Run(passages, resolve_settings(settings, lang), folder)


def resolve_settings(settings: FinetuneSettings, lang: str) -> FinetuneSettings:
    """The settings with nothing left to be chosen."""
    model = loading.absolute_name(settings.model or default_model(lang))
    config, device = loading.load_config(model), choose_device(settings.device)
    limit = loading.load_tokenizer(model).model_max_length
    longest = min(limit, loading.max_positions(config, limit))
    return settings.model_copy(
        update={
            "model": model,
            "adapter": loading.choose_adapter(config, settings.adapter, lang),
            "block_pieces": min(settings.block_pieces, longest),
            "device": str(device),
            "precision": choose_precision(settings.precision, device),
        }
    )


class _Run:
    def __init__(
        self, passages: Iterable[Sentence], settings: FinetuneSettings, folder: ModelFolder
    ) -> None:
        self._settings, self.folder, self._base = settings, folder, str(settings.model)
        self.device = torch.device(settings.device)
        self._tokenizer = loading.load_tokenizer(self._base)
        self._masker = Masker(settings, self._tokenizer.mask_token_id, len(self._tokenizer))
        blocks = pack(passages, Aligner(self._base), settings.block_pieces)
        self.fingerprint = _fingerprint(blocks, settings)
        random = np.random.default_rng(settings.seed)
        self._blocks, held_out = blocks.split(settings.held_out_share, random)
        self._held_out = masked_batches(held_out, self._masker, random)
        if not any(len(batch.targets) for batch in self._held_out):
            raise KpxError(
                f"{self._base!r} knows none of the held-out words. "
                "Choose a model for the language of the corpus."
            )

    def finished_report(self) -> FinetuneReport | None:
        if (finished := self.folder.finished_report(self.fingerprint)) is None:
            return None
        return replace(FinetuneReport(**finished), steps_already_done=finished["steps"])

    @contextmanager
    def on_device(self) -> Iterator[None]:
        accelerators = [] if self.device.type == "cpu" else [self.device]
        with (
            torch.random.fork_rng(accelerators, device_type=self.device.type),
            enough_memory(self.device, f"Lower batch_size, which is {self._settings.batch_size}."),
        ):
            yield

    def rehearse(self) -> FinetuneEstimate:
        work = self._base, str(self.device), self._settings.precision, self._blocks.ids.size
        if finished := self.finished_report():
            return FinetuneEstimate(*work, finished.steps, 0, 0.0)
        self.folder.check_is_ours()
        started = time.perf_counter()
        training = self._new_training()
        self._resume(training)
        steps_left, training.step = training.n_steps - training.step, 0
        times = [self._timed_step(training)]  # It pays for what is set up once.
        seconds = time.perf_counter() - started - times[0]
        while len(times) <= _TIMED_STEPS and sum(times[1:]) < _TIMING_SECONDS:
            training.step = 0
            times.append(self._timed_step(training))
        seconds += steps_left * float(np.median(times[1:]))
        started = time.perf_counter()
        mean_loss(training.model, self._held_out[:1], self._settings.precision)
        seconds += 2 * len(self._held_out) * (time.perf_counter() - started)
        return FinetuneEstimate(*work, training.n_steps, steps_left, seconds)

    def _timed_step(self, training: Training) -> float:
        started = time.perf_counter()
        training.take_step()
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)
        return time.perf_counter() - started

    def _new_training(self) -> Training:
        model = loading.load_masked_model(self._base).to(self.device)
        if self._settings.adapter:
            model.base_model.set_default_language(self._settings.adapter)
        return Training(model, self._blocks, self._masker)

    def _resume(self, training: Training) -> None:
        if checkpoint := self.folder.load_checkpoint(self.fingerprint):
            training.restore(*checkpoint)

    def train(self, progress: Progress | None) -> FinetuneReport:
        training = self._new_training()
        model = training.model
        loss_before = self._held_out_loss(model)
        self._resume(training)
        first_step = training.step
        speed = self._take_steps(training, progress)
        report = FinetuneReport(
            base_model=self._base,
            training_pieces=self._blocks.ids.size,
            held_out_pieces=sum(batch.blocks[0].size for batch in self._held_out),
            steps=training.n_steps,
            loss_before=loss_before,
            loss_after=self._held_out_loss(model),
        )
        if not math.isfinite(report.loss_after):
            raise KpxError("Training diverged, so no model was saved. Lower learning_rate.")
        record = {
            "fingerprint": self.fingerprint,
            "settings": self._settings.model_dump(),
            "report": asdict(report),
        }
        with loading.quiet():
            self.folder.publish(model, self._tokenizer, record)
        return replace(report, steps_already_done=first_step, pieces_per_second=speed)

    def _take_steps(self, training: Training, progress: Progress | None) -> float | None:
        started = saved = time.perf_counter()
        n_pieces = 0
        while training.step < training.n_steps:
            if progress:
                progress(training.step, training.n_steps)
            n_pieces += training.take_step()
            if time.perf_counter() - saved >= 60 * self._settings.checkpoint_minutes:
                self.folder.save_checkpoint(self.fingerprint, *training.state())
                saved = time.perf_counter()
        if progress:
            progress(training.step, training.n_steps)
        return n_pieces / (time.perf_counter() - started) if n_pieces else None

    def _held_out_loss(self, model: Any) -> float:
        return mean_loss(model, self._held_out, self._settings.precision)


def masked_batches(blocks: Blocks, masker: Masker, random: np.random.Generator) -> list[Batch]:
    """Every block once, in order, under masks that stay fixed."""
    size = masker.settings.batch_size
    return [masker(blocks[start : start + size], random) for start in range(0, len(blocks), size)]


def _fingerprint(blocks: Blocks, settings: FinetuneSettings) -> str:
    """A hash of everything that decides the weights."""
    digest = hashlib.sha256(loading.model_revision(str(settings.model)).encode())
    incidental = {"model", "device", "checkpoint_minutes"}
    digest.update(settings.model_dump_json(exclude=incidental).encode())
    for array in (blocks.ids, blocks.roles):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
