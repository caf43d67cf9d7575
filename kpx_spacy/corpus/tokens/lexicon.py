"""Which spellings count as the same word."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.tokens.columns import Tokens
from kpx_spacy.corpus.tokens.initial_words import initial_words
from kpx_spacy.corpus.tokens.memo import Memo
from kpx_spacy.corpus.tokens.strings import coded
from kpx_spacy.store.shard_files import read_stored, read_tokens
from kpx_spacy.text.spelling import (
    LANGUAGES_THAT_CAPITALISE_NOUNS,
    LANGUAGES_WITHOUT_SPACES,
    normalised,
)

# Lemmatisers merge these (me, I; im, in; die, der), but in a phrase they are not interchangeable.
_CLOSED_CLASSES = ("ADP", "CCONJ", "DET", "NUM", "PART", "PRON", "PUNCT", "SCONJ")
_READING = ["text", "is_initial", "lemma", "pos"]
_PLACING = ["text", "space_after", "is_punct", "starts_sentence"]

Value = TypeVar("Value")


class _ComputedOnce(cached_property[Value]):
    """Threads that ask at the same time wait for the first."""

    _lock = threading.RLock()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with self._lock:
            return super().__get__(instance, owner)


class Lexicon:
    """Word types and lemmas, decided once for a corpus and its background together."""

    def __init__(self, token_files: Sequence[Path], lang: str, case: str) -> None:
        self.files = list(token_files)
        self.lang = lang
        self.has_spaces = lang not in LANGUAGES_WITHOUT_SPACES
        self.capitalises_nouns = lang in LANGUAGES_THAT_CAPITALISE_NOUNS
        self.case = case if case != "auto" else "sentence" if self.capitalises_nouns else "lower"
        self._annotated: dict[str, bool] = {}

    @cached_property
    def stop_words(self) -> set[str]:
        # spaCy takes seconds to import, and a concordance can do without it.
        from spacy.util import get_lang_class

        return get_lang_class(self.lang).Defaults.stop_words

    def word(self, form: str, *, is_initial: bool = False) -> str:
        """The type of a spelling, which `is_initial` if it is its sentence's first word."""
        form = normalised(form)
        if self.case == "lower" or (
            self.case == "sentence" and is_initial and form not in self.usually_capitalised
        ):
            return form.lower()
        return form

    def is_usually_capitalised(self, form: str) -> bool:
        return normalised(form) in self.usually_capitalised

    def lemma(self, word: str) -> str:
        """The lemma of a word type. It never varies, so one spelling is never in two rows."""
        return self._lemmas.get(word, word)

    def has(self, annotation: str) -> bool:
        """Whether the tokens carry a `lemma`, `pos` or `entity`."""
        if annotation not in self._annotated:
            columns = (read_tokens(path, [annotation])[annotation] for path in self.files)
            self._annotated[annotation] = any(any(coded(c)[0].to_pylist()) for c in columns)
        return self._annotated[annotation]

    @_ComputedOnce
    def usually_capitalised(self) -> set[str]:
        """Normalised spellings that are commoner inside sentences than their lower case."""
        forms = query(
            """with inside as (select form, sum(n) as n from rows group by all)
               select upper.form from inside upper
               left join inside lower on lower.form = lower(upper.form)
               where upper.n > coalesce(lower.n, 0)""",
            in_threads(_count_inside_sentences, self.files),
        )
        return set(forms["form"])

    @_ComputedOnce
    def _lemmas(self) -> dict[str, str]:
        readings = query(
            f"""select text, is_initial, sum(n) as n,
                       if(pos in {_CLOSED_CLASSES}, '', lemma) as lemma
                from rows where lemma <> '' group by all""",
            in_threads(_count_readings, self.files),
        )
        readings["word"] = [
            self.word(form, is_initial=is_initial)
            for form, is_initial in zip(readings["text"], readings["is_initial"], strict=True)
        ]
        readings["lemma"] = readings["lemma"].map(self.word)
        votes = readings.groupby(["word", "lemma"], as_index=False)[["n"]].sum()
        chosen = votes.sort_values("n", ascending=False, kind="stable").drop_duplicates("word")
        return {w: lemma for w, lemma in zip(chosen["word"], chosen["lemma"], strict=True) if lemma}


def _count_inside_sentences(path: Path) -> Columns:
    tokens = Tokens(read_tokens(path, _PLACING), 0, Memo())
    forms = pa.array(map(normalised, tokens.forms), pa.string())
    inside = tokens.form[~initial_words(tokens)]
    return {"form": forms, "n": np.bincount(inside, minlength=len(forms))}


def _count_readings(path: Path) -> Columns:
    tokens = read_stored(path, [*_PLACING, "lemma", "pos"])
    tokens = tokens.append_column("is_initial", [initial_words(Tokens(tokens, 0, Memo()))])
    counts = tokens.group_by(_READING).aggregate([([], "count_all")])
    return {name: counts[name] for name in _READING} | {"n": counts["count_all"]}
