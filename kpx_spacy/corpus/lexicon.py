"""Which spellings count as the same word."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from spacy.util import get_lang_class

from kpx_spacy.corpus.database import Columns, query
from kpx_spacy.corpus.initial_words import initial_words
from kpx_spacy.writing_systems import LANGUAGES_THAT_CAPITALISE_NOUNS, LANGUAGES_WITHOUT_SPACES

# Lemmatisers merge these (me, I; im, in; die, der), but in a phrase they are not interchangeable.
_CLOSED_CLASSES = ("ADP", "CCONJ", "DET", "NUM", "PART", "PRON", "PUNCT", "SCONJ")
_READING = ["text", "is_initial", "lemma", "pos", "entity"]


class Lexicon:
    """Word types and lemmas, decided once for a corpus and its background together."""

    def __init__(self, token_files: Sequence[Path], lang: str, case: str) -> None:
        self._files = token_files
        self.lang = lang
        self.has_spaces = lang not in LANGUAGES_WITHOUT_SPACES
        self.capitalises_nouns = lang in LANGUAGES_THAT_CAPITALISE_NOUNS
        self.case = case if case != "auto" else "sentence" if self.capitalises_nouns else "lower"
        self.stop_words: set[str] = get_lang_class(lang).Defaults.stop_words

    def word(self, form: str, *, is_initial: bool = False) -> str:
        """The type of a spelling, which `is_initial` if it is its sentence's first word."""
        form = unicodedata.normalize("NFC", form)
        owes_capital_to_place = is_initial and form not in self.usually_capitalised
        if self.case == "lower" or (self.case == "sentence" and owes_capital_to_place):
            return form.lower()
        return form

    def lemma(self, word: str) -> str:
        """The lemma of a word type. It never varies, so one spelling is never in two rows."""
        return self._lemmas.get(word, word)

    def has(self, annotation: str) -> bool:
        """Whether the tokens carry a `lemma`, `pos` or `entity`."""
        return bool(self._annotated[annotation].item())

    @cached_property
    def usually_capitalised(self) -> set[str]:
        """Spellings with capitals that are commoner inside sentences than their lower case."""
        forms = self._query(
            """with inside as (
                   select nfc_normalize(text) as form, sum(n) as n from rows
                   where not is_initial group by all)
               select upper.form from inside upper
               left join inside lower on lower.form = lower(upper.form)
               where upper.n > coalesce(lower.n, 0)"""
        )
        return set(forms["form"])

    @cached_property
    def _annotated(self) -> pd.DataFrame:
        tests = (
            f"coalesce(max({name}), '') <> '' as {name}" for name in ("lemma", "pos", "entity")
        )
        return self._query(f"select {', '.join(tests)} from rows")

    @cached_property
    def _lemmas(self) -> dict[str, str]:
        readings = self._query(
            f"""select text, is_initial, sum(n) as n,
                       if(pos in {_CLOSED_CLASSES}, '', lemma) as lemma
                from rows where lemma <> '' group by all"""
        )
        readings["word"] = [
            self.word(form, is_initial=is_initial)
            for form, is_initial in zip(readings["text"], readings["is_initial"], strict=True)
        ]
        readings["lemma"] = readings["lemma"].map(self.word)
        votes = readings.groupby(["word", "lemma"], as_index=False)[["n"]].sum()
        chosen = votes.sort_values("n", ascending=False, kind="stable").drop_duplicates("word")
        return {w: lemma for w, lemma in zip(chosen["word"], chosen["lemma"], strict=True) if lemma}

    def _query(self, sql: str) -> pd.DataFrame:
        """`rows` holds the count `n` of each reading of a spelling, shard by shard."""

        def count(path: Path) -> Columns:
            tokens = pq.read_table(path)
            tokens = tokens.append_column("is_initial", pa.array(initial_words(tokens)))
            counts = tokens.group_by(_READING).aggregate([([], "count_all")])
            return {name: counts[name] for name in _READING} | {"n": counts["count_all"]}

        return query(sql, map(count, self._files))
