"""Where a run's models compute: in this process, in one for each device, or on a cluster."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache, partial
from typing import NamedTuple

import torch

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.cluster import Cluster
from kpx_spacy.compute.workers import Processes, TaskResults, Tasks
from kpx_spacy.corpus.scoring.blanks import BlankTask
from kpx_spacy.corpus.scoring.forecast import PaceTask
from kpx_spacy.corpus.scoring.tagging_tasks import Tagged, TaggingTask
from kpx_spacy.corpus.scoring.tasks import Scored, ScoringTask
from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.devices import INT8, choose_device, choose_precision, has_quick_int8
from kpx_spacy.mlm.engine import Engine, ModelIdentity, shared_engine
from kpx_spacy.mlm.loading import absolute_name
from kpx_spacy.settings import RankSettings

# About eight batches: what a worker takes at a time, and so what a killed one loses.
_TASK_PIECES = {"cpu": 16_000, "mps": 64_000, "cuda": 256_000}
# While the GPU computes one task, the host plans the next and stores the one before.
_TASKS_IN_HAND = {"cuda": 2}

_Order = tuple[str, ModelIdentity, ScoringTask | TaggingTask | BlankTask | PaceTask]


class _Found(NamedTuple):
    device: torch.device
    precision: str
    has_int8: bool


class Devices:
    """`size` workers compute at once. They last until `resources` is closed."""

    def __init__(
        self, settings: RankSettings, cluster: Cluster | None, resources: ExitStack
    ) -> None:
        names = settings.devices
        self._spread: Callable[[Tasks], TaskResults] | None = None
        if cluster is not None:
            on_gpus = names == ["cuda"] or (names == ["auto"] and cluster.count("GPU") > 0)
            found = [cluster.call(partial(_resolve, names[0], settings.precision), on_gpus=on_gpus)]
            self.size = max(cluster.count("GPU" if on_gpus else "CPU"), 1)
            self.name = f"{self.size} × {found[0].device} of Ray"
            self._spread = partial(cluster.map, partial(_start_worker, names), on_gpus=on_gpus)
        else:
            found = [_resolve(name, settings.precision) for name in names]
            self.size, self.name = len(names), ",".join(str(each.device) for each in found)
            if self.size > 1:
                threads = max(torch.get_num_threads() // self.size, 1)
                processes = Processes(partial(_start_worker, names), self.size, threads=threads)
                self._spread = resources.enter_context(closing(processes)).map
        # A score must not depend on which device happened to be free.
        precisions = {each.precision for each in found}
        self._precision = precisions.pop() if len(precisions) == 1 else "fp32"
        self._allows_int8 = settings.precision == "auto" and all(each.has_int8 for each in found)
        self._adapter = settings.adapter
        self.task_pieces = min(_TASK_PIECES[each.device.type] for each in found)

    def engine(self, model: str, lang: str, *, with_adapter: bool = True) -> Engine:
        """This process's engine. Where workers score, it only splits words into pieces."""
        device = "cpu" if self._spread else self.name
        adapter = self._adapter if with_adapter else None
        return shared_engine(
            model, adapter=adapter, device=device, precision=self._precision, lang=lang
        )

    def rough(self, engine: Engine) -> Engine:
        """The same model in the quickest precision that a ranking can bear, or `engine` itself."""
        if not (self._allows_int8 and engine.suits_int8 and has_quick_int8(engine.device)):
            return engine
        adapter = engine.identity.adapter
        return shared_engine(engine.model, adapter=adapter, device="cpu", precision=INT8)

    def score(self, engine: Engine, tasks: Tasks) -> TaskResults:
        if self._spread is None:
            threads = _TASKS_IN_HAND.get(engine.device.type, 1)
            return in_threads(lambda pair: (pair[0], pair[1].run(engine)), tasks, threads)
        model = absolute_name(engine.model)
        return self._spread((note, (model, engine.identity, task)) for note, task in tasks)


def _resolve(name: str, precision: str) -> _Found:
    device = choose_device(name)
    return _Found(device, choose_precision(precision, device), has_quick_int8(device))


def _start_worker(devices: list[str], number: int) -> Callable[[_Order], Scored | Tagged | list]:
    device = choose_device(devices[number])
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)

    @cache
    def engine(model: str, identity: ModelIdentity) -> Engine:
        own = shared_engine(
            model, adapter=identity.adapter, device=str(device), precision=identity.precision
        )
        if own.identity != identity:
            raise KpxError(
                f"A worker found another version of {model} than the run began with. "
                "Give every machine the same files, and change none during a run."
            )
        return own

    return lambda order: order[2].run(engine(*order[:2]))
