"""What a corpus shows of its words: their usual capitals and their lemmas."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.strings import coded
from kpx_spacy.store.shard_files import read_tokens
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.names import shows_own_case
from kpx_spacy.text.spelling import lowered, normalised

# Lemmatisers merge these (me, I; im, in; die, der), but in a phrase they are not interchangeable.
_CLOSED_CLASSES = ("ADP", "CCONJ", "DET", "NUM", "PART", "PRON", "PUNCT", "SCONJ")
_READING = ["text", "is_initial", "lemma", "pos"]


class _ComputedOnce[Value](cached_property[Value]):
    """Threads that ask at the same time wait for the first."""

    _lock = threading.RLock()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with self._lock:
            return super().__get__(instance, owner)


class CorpusLexicon(Lexicon):
    """Word types and lemmas, decided once for a corpus and its background together."""

    def __init__(self, token_files: Sequence[Path], lang: str, case: str) -> None:
        super().__init__(lang, case)
        self.files = list(token_files)
        self._annotated: dict[str, bool] = {}

    @property
    def knows_lemmas(self) -> bool:
        return self.has("lemma") or super().knows_lemmas

    def lemma(self, word: str) -> str:
        return self._lemmas.get(word, word) if self.has("lemma") else super().lemma(word)

    def has(self, annotation: str) -> bool:
        if annotation not in self._annotated:
            columns = (read_tokens(path, [annotation])[annotation] for path in self.files)
            self._annotated[annotation] = any(any(coded(c)[0].to_pylist()) for c in columns)
        return self._annotated[annotation]

    @_ComputedOnce
    def usually_capitalised(self) -> set[str]:
        counts = dict(zip(self._spellings["form"], self._spellings["own"], strict=True))
        return {form for form, n in counts.items() if n > counts.get(lowered(form, self.lang), 0)}

    @_ComputedOnce
    def usual_spellings(self) -> dict[str, str]:
        commonest_last = self._spellings.sort_values(["own", "n", "form"])["form"]
        forms = [form for form in commonest_last if not form.isupper()]
        return {key: form for form in forms for key in self.capitals_keys(form)}

    @_ComputedOnce
    def _spellings(self) -> pd.DataFrame:
        """Each normalised `form`, its count `n`, and how often it shows its `own` case."""
        return query(
            "select form, sum(n) as n, sum(own) as own from rows group by all",
            in_threads(_count_spellings, self._shards()),
        )

    def _shards(self) -> Iterator[Shard]:
        return (Shard(0, partial(read_tokens, path), 0, Lexicon(self.lang)) for path in self.files)

    @_ComputedOnce
    def _lemmas(self) -> dict[str, str]:
        readings = query(
            f"""select text, is_initial, sum(n) as n,
                       if(pos in {_CLOSED_CLASSES}, '', lemma) as lemma
                from rows where lemma <> '' group by all""",
            in_threads(_count_readings, self._shards()),
        )
        readings["word"] = [
            self.word(form, is_initial=is_initial)
            for form, is_initial in zip(readings["text"], readings["is_initial"], strict=True)
        ]
        readings["lemma"] = readings["lemma"].map(self.word)
        votes = readings.groupby(["word", "lemma"], as_index=False)[["n"]].sum()
        chosen = votes.sort_values("n", ascending=False, kind="stable").drop_duplicates("word")
        return {w: lemma for w, lemma in zip(chosen["word"], chosen["lemma"], strict=True) if lemma}


def _count_spellings(shard: Shard) -> Columns:
    forms = pa.array(map(normalised, shard.forms), pa.string())
    own = np.bincount(shard.form[shows_own_case(shard)], minlength=len(forms))
    return {"form": forms, "n": np.bincount(shard.form), "own": own}


def _count_readings(shard: Shard) -> Columns:
    tokens = shard.tokens.append_column("is_initial", [shard.is_initial]).unify_dictionaries()
    counts = tokens.group_by(_READING).aggregate([([], "count_all")])
    strings = {name: counts[name].cast(pa.string()) for name in ("text", "lemma", "pos")}
    return strings | {"is_initial": counts["is_initial"], "n": counts["count_all"]}
