"""What the slots of the best rows allow, as the run worked it out."""

import json
from typing import Any

import numpy as np

from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.slots.judging import SLOT_FINDERS
from kpx_spacy.corpus.slots.places import Place
from kpx_spacy.store import layout

_OF_A_LINE = ("left", "right", "document")


class StoredSlots:
    """A run without a model has none."""

    def __init__(self, results: Results, n_rows: dict[str, int]) -> None:
        path = layout.slots_file(results.run_folder)
        record = json.loads(path.read_bytes()) if path.exists() else {}
        self._rows = {name: record.get(name, [])[:n] for name, n in n_rows.items()}

    def of_list(self, name: str, *, with_text: bool) -> list[list[dict[str, Any]]] | None:
        """The slots of each of its first rows. None for a list of another kind."""
        if name not in SLOT_FINDERS:
            return None
        rows = [row["slots"] for row in self._rows.get(name, [])]
        return rows if with_text else [list(map(_without_text, slots)) for slots in rows]

    def lines_in(self, shard: int) -> np.ndarray:
        """The starts and the ends of the lines that they quote."""
        places = (Place(*it) for own in self._rows.values() for row in own for it in row["quoted"])
        bounds = [(place.line_start, place.line_end) for place in places if place.shard == shard]
        return np.array(bounds, dtype=np.int64).reshape(-1, 2).T


def is_running_text(filler: str, frequency: int) -> bool:
    """Several words that filled a slot only once."""
    return frequency == 1 and " " in filler


def _without_text(slot: dict[str, Any]) -> dict[str, Any]:
    fillers = [
        {name: value for name, value in filler.items() if name not in _OF_A_LINE}
        for filler in slot["fillers"]
        if not is_running_text(filler["filler"], filler["frequency"])
    ]
    return slot | {"fillers": fillers}
