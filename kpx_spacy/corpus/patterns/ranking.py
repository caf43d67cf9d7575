"""From a job to its list of patterns."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.contexts import TypeEvidence
from kpx_spacy.corpus.filters import minimum_count, passing, without_stop_list
from kpx_spacy.corpus.function_words import is_conjunction, is_function_word
from kpx_spacy.corpus.hashing import mix
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.names import holds_name
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.corpus.patterns.frames import MAX_PART_WORDS, Frames
from kpx_spacy.corpus.patterns.shortlist import attraction, has_open_slot, is_whole
from kpx_spacy.corpus.rounds import sample_size
from kpx_spacy.corpus.types import Occurrences
from kpx_spacy.measures.phraseness import npmi
from kpx_spacy.mlm.evidence import BOUNDARY_COLUMNS, Layout, frame_layout
from kpx_spacy.writing_systems import has_letter

_USUAL_MIN_COUNT = 5
_USUAL_CONTEXTS = 3
_SHORTLIST_ROWS = 200
_WORDS_PER_SHORTLIST_ROW = 1_500
_FILLERS_SHOWN = 5


def rank_patterns(job: Job) -> RankedList:
    settings, corpus = job.settings, job.corpus
    # One occurrence shows no slot.
    min_count = max(2, minimum_count(job, _USUAL_MIN_COUNT))
    by_lemma = job.groups_by_lemma(by_default=False)
    ngrams = Ngrams(
        corpus, job.new_scratch(), min_count=min_count, max_words=MAX_PART_WORDS, by_lemma=by_lemma
    )
    frames = Frames(ngrams, _parts(job, ngrams), job.new_scratch(), min_count)
    strength = attraction(frames)
    n_fixed = (frames.table["n_left"] + frames.table["n_right"]).to_numpy()
    nothing = (
        f"No frame with an open slot occurs in {min_count} different sentences. "
        "Lower --min-count, or allow other lengths with --min-words and --max-words."
    )
    has_length = ((settings.min_words or 1) <= n_fixed) & (n_fixed <= settings.max_words)
    ids = passing(
        np.arange(len(frames)), has_length & (strength > 0) & is_whole(frames, strength), nothing
    )
    ids = passing(ids, has_open_slot(frames, ids), nothing)
    n_rows = max(_SHORTLIST_ROWS, corpus.n_distinct_words // _WORDS_PER_SHORTLIST_ROW)
    weight = strength * np.log2(frames.table["distinct"].to_numpy())
    ids = ids[np.argsort(-weight[ids], kind="stable")[:n_rows]]

    table = without_stop_list(job, _describe(frames, ids).assign(attraction=strength[ids]))
    table = table.join(_dependence(job, frames, table.index.to_numpy()))
    table["score"] = weight[table.index] * table["dependence"].clip(lower=0)
    ids = passing(
        table.index.to_numpy(),
        table["score"].notna(),
        "The model knows none of the frames' words. Choose one for the language with --model.",
    )
    table = table.loc[ids].assign(dp=job.dispersion(frames, ids).gries_dp())
    method = {"measure": "frames", "min_count": min_count, "by_lemma": by_lemma}
    return RankedList(table, frames, method)


def _parts(job: Job, ngrams: Ngrams) -> np.ndarray:
    """The n-grams that a frame's fixed parts may be: words, without punctuation.

    An article, pronoun or auxiliary alone goes with anything, and so makes no frame.
    """

    def is_unfit(found: Occurrences) -> np.ndarray:
        no_letter = ~found.shard.where_form(has_letter)
        can_anchor = ~is_function_word(found.shard) | is_conjunction(found.shard)
        unfit = any_between(no_letter, found.start, found.end)
        unfit |= ~any_between(can_anchor, found.start, found.end)
        if not job.settings.split_words:
            unfit |= job.prober().holds_split_word(found)
        return unfit if job.settings.names else unfit | holds_name(found)

    ids = np.arange(len(ngrams))
    return ids[ngrams.mean(is_unfit, ids) <= 0.5]


def _describe(frames: Frames, ids: np.ndarray) -> pd.DataFrame:
    def fixed_spelling(found: Occurrences) -> np.ndarray:
        (start, end), spelling = frames.slots(found), found.shard.spelling_keys
        return mix(spelling(found.start, start), 0) + spelling(end, found.end)

    def fixed_text(found: Occurrences) -> list[str]:
        (start, end), texts = frames.slots(found), found.shard.texts
        parts = zip(texts(found.start, start), texts(end, found.end), strict=True)
        return [f"{left} _ {right}" for left, right in parts]

    def filler(found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        start, end = frames.slots(found)
        return start + found.shard.is_break[start], end - found.shard.is_break[end - 1]

    def expects_more(found: Occurrences) -> np.ndarray:
        shard = found.shard
        # Stop lists hold nouns too, such as "Jahr".
        return (shard.is_stop & shard.where_form(str.islower) & ~shard.ends_clause)[found.end - 1]

    spellings = frames.tally(fixed_spelling, ids, with_repeats=True).set_index("type", drop=False)
    fillers = frames.tally(
        lambda found: found.shard.spelling_keys(*filler(found)), ids, top=_FILLERS_SHOWN
    )
    texts = frames.read(fillers, lambda found: found.shard.texts(*filler(found)))
    counted = (texts + " (" + fillers["n"].astype(str) + ")").groupby(fillers["type"])
    return frames.table.loc[ids, ["frequency", "distinct", "slot_width"]].assign(
        phrase=frames.read(spellings, fixed_text)[ids]
        + np.where(frames.mean(expects_more, ids) > 0.9, " _", ""),
        documents=frames.count_documents(ids),
        fillers=counted.agg(" | ".join),
        variety=fillers.groupby("type")["variety"].first(),
    )


def _dependence(job: Job, frames: Frames, ids: np.ndarray) -> pd.DataFrame:
    """How much each part tells the model about the other, while the filler stays visible."""
    evidence = TypeEvidence(frames, job.prober(), partial(_layouts, frames), job.settings.seed)
    evidence.raise_to(
        ids, sample_size(job.settings.max_contexts, _USUAL_CONTEXTS), "Scoring patterns"
    )
    sums = np.empty((len(ids), 4))
    shapes = frames.table.loc[ids].groupby(["n_left", "n_right"]).indices
    for (n_left, n_right), rows in shapes.items():
        sizes = np.array([n_left, n_left, n_right, n_right])
        columns = evidence.columns(sizes.sum())[ids[rows]]
        sums[rows] = np.add.reduceat(columns, np.cumsum(sizes) - sizes, axis=1)
    table = pd.DataFrame(sums, index=ids, columns=BOUNDARY_COLUMNS["both"])
    dependence = npmi(sums[:, ::2], sums[:, 1::2], floor=1).mean(axis=1)
    return table.assign(dependence=dependence, contexts=evidence.contexts[ids])


def _layouts(frames: Frames, found: Occurrences) -> Iterator[tuple[Layout, np.ndarray]]:
    bounds = np.stack([*frames.slots(found), found.end], axis=1) - found.start[:, None]
    shapes, shape = np.unique(bounds, axis=0, return_inverse=True)
    for number, (slot_start, slot_end, end) in enumerate(shapes.tolist()):
        yield frame_layout(range(slot_start), range(slot_end, end)), shape == number
