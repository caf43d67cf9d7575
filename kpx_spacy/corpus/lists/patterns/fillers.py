"""What stands in a frame's slot."""

import numpy as np
import pandas as pd

from kpx_spacy.compute.sorting import Columns
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.lists.patterns.frames import Frames
from kpx_spacy.corpus.tokens.hashing import hash_short_spans
from kpx_spacy.text.spans import without_outer_breaks

_FILLERS_SHOWN = 25


def commonest_fillers(frames: Frames, ids: np.ndarray) -> pd.DataFrame:
    """`fillers` and `variety`. They count all of a frame's lines, by the run's rule for case."""

    def bounds(found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        return without_outer_breaks(found.shard, *frames.slots(found))

    features = {
        "words": lambda found: hash_short_spans(found.shard.keys(by_lemma=False), *bounds(found)),
        "spelling": lambda found: found.shard.spelling_keys(*bounds(found)),
    }
    parts = frames.gathered(features, ids, _commonest, with_repeats=True)
    fillers = pd.concat(parts, ignore_index=True)
    texts = frames.read(fillers, lambda found: found.shard.text_column(*bounds(found))).to_pandas()
    fillers["fillers"] = texts + " (" + fillers["n"].astype(str) + ")"
    return fillers.groupby("type").agg({"fillers": " | ".join, "variety": "first"})


def _commonest(rows: Columns) -> pd.DataFrame:
    """Each filler's `place` is that of its commonest spelling. Ties go to the earliest."""

    def best_first(table: pd.DataFrame) -> pd.DataFrame:
        return table.reset_index().sort_values(["n", "place"], ascending=[False, True])

    alike = (
        pd.DataFrame(rows).rename(columns={"key": "type"}).groupby(["type", "words", "spelling"])
    )
    spellings = best_first(alike.agg({"n": "sum", "place": "min"}))
    fillers = best_first(spellings.groupby(["type", "words"]).agg({"n": "sum", "place": "first"}))
    by_type = fillers.groupby("type")
    return by_type.head(_FILLERS_SHOWN).assign(variety=by_type["n"].transform("size"))
