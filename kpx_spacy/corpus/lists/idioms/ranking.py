"""From a job to its list of idioms. `docs/idioms.md` gives the reasons."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting.filters import NothingPasses, passing
from kpx_spacy.corpus.counting.tallies import DocumentCounts, count_by_document
from kpx_spacy.corpus.counting.types import Occurrences, document
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.lists.idioms.inventory import take_inventory
from kpx_spacy.corpus.lists.idioms.mask_test import mask_test, word_budget
from kpx_spacy.corpus.lists.idioms.search import IdiomSearch
from kpx_spacy.corpus.lists.idioms.types import IdiomTypes
from kpx_spacy.corpus.scoring.forecast import PIECES_PER_WORD, UNKNOWN_WORK, Work
from kpx_spacy.corpus.scoring.tagging import CorpusTagger
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, UnfitHead
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.idioms.grammar import grammar_of
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.settings import RankSettings
from kpx_spacy.text.names import is_name, shows_own_case

if TYPE_CHECKING:
    from kpx_spacy.tagger.idioms.saved_head import SavedHead

log = logging.getLogger(__name__)

MEASURE = "idiomaticity"
# What a row that the mask test did not reach is taken to have: a little less than most.
_UNTESTED_COHESION = 0.45
_BITS_OF_COHESION, _BITS_OF_A_CARRYING_WORD = 8.0, 1.5
# The store keeps no finer difference from 1.
_LEAST_DOUBT = 1e-4
# The head reads two thirds of the encoder's layers, and has some of its own.
_TAGGING_COST = 0.8


def check(settings: RankSettings) -> None:
    if (settings.dictionary or settings.idiom_head) and "idioms" not in settings.lists:
        raise KpxError("--dictionary and --idiom-head are for the idioms. Add those to --lists.")
    if settings.dictionary and not _entries(settings):
        raise KpxError(f"The dictionary {settings.dictionary} has no entries.")
    _saved_head(settings)


def planned_work(job: Job) -> Work:
    if job.settings.max_contexts != "auto":
        return UNKNOWN_WORK
    sides = [side for side in (job.corpus, job.background) if isinstance(side, StoredCorpus)]
    n_words = _TAGGING_COST * sum(side.n_words for side in sides)
    n_words += word_budget(job.corpus.n_distinct_words)
    return Work(job.prober(), n_words * PIECES_PER_WORD)


def rank(job: Job) -> RankedList:
    corpus, settings = job.corpus, job.settings
    dictionary = Dictionary(_entries(settings), corpus.lexicon.lang)
    tagger = _tagger(job)
    inventory = take_inventory(corpus, tagger, dictionary.entries)
    types = IdiomTypes(corpus, inventory, IdiomSearch(inventory, tagger, dictionary))
    rows = _filtered_rows(job, types)
    rows = rows.join(types.table[["confidence", "mean_confidence", "freedom"]])
    bits = _bits_before_mask_test(types.table.loc[rows.index])
    best_first = bits.sort_values(ascending=False, kind="stable").index.to_numpy()
    rows = rows.join(mask_test(job.sampling(), types, best_first))
    rows["score"] = bits + _BITS_OF_COHESION * rows["cohesion"].fillna(_UNTESTED_COHESION)

    def spread(counts: DocumentCounts) -> pd.DataFrame:
        dp = job.parts.dispersion(counts).gries_dp()
        return pd.DataFrame({"documents": counts.range, "dp": dp}, counts.ids)

    parts = types.gathered(
        {"document": document},
        rows.index.to_numpy(),
        lambda found: spread(count_by_document(found)),
        with_repeats=True,
    )
    method = {"measure": MEASURE if tagger else "listed-idioms", "min_count": settings.min_count}
    method["any_length"] = "max_words" not in settings.model_fields_set
    if settings.dictionary:
        method["dictionary_entries"] = len(dictionary)
    return RankedList([rows.join(pd.concat(parts))], types, method)


def _entries(settings: RankSettings) -> Sequence[str]:
    if isinstance(settings.dictionary, str | Path):
        return read_phrase_list(settings.dictionary, encoding=settings.encoding)
    return settings.dictionary


def _saved_head(settings: RankSettings) -> SavedHead | None:
    if not settings.idiom_head:
        return None
    from kpx_spacy.tagger.idioms.saved_head import SavedHead

    return SavedHead.find(Path(settings.idiom_head))


def _tagger(job: Job) -> CorpusTagger | None:
    """With all tags in the store. None if only the dictionary's entries can be looked for."""
    settings, lang = job.settings, job.corpus.lexicon.lang
    # Only of the shipped heads is it known that int8 suits them, and that they know their encoder.
    prober = job.prober(rough=not settings.idiom_head)
    tagger = CorpusTagger(prober, lang, _saved_head(settings))
    try:
        tagger.tag_missing(job.corpus, "Tagging idioms")
    except UnfitHead as refusal:
        if settings.idiom_head:
            raise KpxError(f"--idiom-head cannot be used. {refusal}") from None
        reason = (
            f"The shipped idiom head reads {default_model(lang)}, and no other model. "
            "Leave out --model, or name a head that was trained on yours with --idiom-head."
        )
        if not settings.dictionary:
            raise NothingPasses(reason) from None
        job.reading_notes.append(f"Only the dictionary's idioms were looked for. {reason}")
        log.warning("%s", job.reading_notes[-1])
        return None
    if isinstance(job.background, StoredCorpus):
        tagger.tag_missing(job.background, "Tagging the background's idioms")
    return tagger


def _filtered_rows(job: Job, types: IdiomTypes) -> pd.DataFrame:
    """The rows that pass the user's filters, with the columns that describe them."""
    settings, table = job.settings, types.table
    ids = passing(table.index.to_numpy(), table["distinct"] > 0, "None was found in the corpus.")
    ids = passing(
        ids,
        table["distinct"][ids] >= (settings.min_count or 1),
        f"None occurs in {settings.min_count} different sentences. Leave out --min-count.",
    )
    rows = table.loc[ids, ["phrase", "frequency", "distinct"]]
    rows = rows.assign(
        words=[len(phrase.replace("-", " ").split()) for phrase in rows["phrase"]],
        per_million=1e6 * rows["frequency"] / job.corpus.n_words,
        forms=types.forms(ids),
        gapped=table["gapped"][ids] / rows["frequency"],
        literal=table["literal"][ids],
        is_name=types.mean(_is_name, ids) > 0.5,
    )
    if settings.dictionary:
        rows["listed"] = table["listed"][ids]

    def narrow(passes: np.ndarray | pd.Series, otherwise: str) -> pd.DataFrame:
        return rows.loc[passing(rows.index.to_numpy(), np.asarray(passes), otherwise)]

    # The default limit is there to make counting n-grams cheap, and many idioms are longer.
    longest = settings.max_words if "max_words" in settings.model_fields_set else np.inf
    rows = narrow(
        rows["words"].between(settings.min_words or 1, longest),
        "None has the length that --min-words and --max-words ask for.",
    )
    if not settings.names:
        is_wanted = ~rows["is_name"] | rows.get("listed", False)
        rows = narrow(is_wanted, "Every candidate is a name. Add --names.")
    if not settings.split_words:
        rows = narrow(
            types.mean(job.filters.holds_split_word, rows.index.to_numpy(), threads=False) <= 0.5,
            "The model splits a word of every candidate. Leave out --no-split-words.",
        )
    spellings = rows[["phrase"]].assign(forms=rows["phrase"] + " | " + rows["forms"])
    return rows.loc[job.filters.without_stop_list(spellings).index]


def _is_name(found: Occurrences) -> np.ndarray:
    """Most of its words with a meaning are, as in "Marks and Spencer" but not "Achilles' heel"."""
    shard, grammar = found.shard, grammar_of(found.shard.lang)
    has_meaning = shard.has_letter & shard.where_lower(grammar.is_carrying)
    is_mostly = 2 * found.mean(is_name(shard) & has_meaning) > found.mean(has_meaning)
    # German nouns have capitals too, but no idiom consists of them alone.
    return is_mostly | found.all(shard.has_capital & shows_own_case(shard))


def _bits_before_mask_test(rows: pd.DataFrame) -> pd.Series:
    """The mean sinks a plain collocation, which is one slip of the head among many matches."""
    confidences = rows[["confidence", "mean_confidence"]].fillna(0.5)
    best, mean = confidences.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT).to_numpy().T
    bits = np.log2(best / (1 - best) * mean * rows["freedom"] ** 2 * np.sqrt(rows["distinct"]))
    return bits + _BITS_OF_A_CARRYING_WORD * rows["carrying"]
