"""From a job to its list of patterns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kpx_spacy.compute.sorting import Columns
from kpx_spacy.corpus.columns.dispersion import Parts
from kpx_spacy.corpus.counting.filters import Filters, NothingPasses, passing
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.tallies import commonest, count_by_document
from kpx_spacy.corpus.counting.types import Occurrences, document
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.lists.patterns.fillers import commonest_fillers
from kpx_spacy.corpus.lists.patterns.frames import MAX_PART_WORDS, Frames
from kpx_spacy.corpus.lists.patterns.shape import frame_shape
from kpx_spacy.corpus.lists.patterns.shortlist import attraction, best_with_open_slot, is_whole
from kpx_spacy.corpus.lists.phrases.named_measures import COUNT_MEASURES
from kpx_spacy.corpus.scoring.contexts import Sampling, TypeEvidence
from kpx_spacy.corpus.scoring.forecast import UNKNOWN_WORK, Work
from kpx_spacy.corpus.scoring.rounds import sample_size
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.measures.phraseness import npmi
from kpx_spacy.mlm.evidence import BOUNDARY_COLUMNS, Layout, frame_layout
from kpx_spacy.text.function_words import is_conjunction, is_function_word
from kpx_spacy.text.names import holds_name

_USUAL_MIN_COUNT = 5
# Frames are rarer than phrases, so a corpus of fewer words needs one occurrence less.
_SMALL_CORPUS = 100_000
# By default a frame gets one context, and the best get three.
_USUAL_CONTEXTS, _BEST_ROWS = 3, 80
# One context can understate a frame's dependence by this much.
_BENEFIT_OF_DOUBT = 0.5
# The model sees the frames with the best counts, and the list goes on below them.
_SCORED_ROWS, _MOST_SCORED_ROWS, _WORDS_PER_SCORED_ROW = 200, 600, 1_500
_LEAST_ROWS, _WORDS_PER_ROW = 4_000, 75
_PIECES_PER_CONTEXT = 75
# Counts still order the frames in which the model sees nothing.
_LEAST_DEPENDENCE = 0.1


def planned_work(job: Job) -> Work:
    if job.settings.phraseness in COUNT_MEASURES:
        return Work()
    if job.settings.max_contexts == "all":
        return UNKNOWN_WORK
    n_contexts = _n_scored(job) * sample_size(job.settings.max_contexts, 1)
    n_contexts += _BEST_ROWS * (_USUAL_CONTEXTS - 1) * (job.settings.max_contexts == "auto")
    # A small corpus has few frames.
    return Work(job.prober(), min(n_contexts * _PIECES_PER_CONTEXT, 2 * job.corpus.n_words))


def _n_scored(job: Job) -> int:
    by_size = job.corpus.n_distinct_words // _WORDS_PER_SCORED_ROW
    return max(_SCORED_ROWS, min(by_size, _MOST_SCORED_ROWS))


def shortlist(job: Job) -> RankedList:
    """The rows, without the model."""
    return rank(replace(job, settings=job.settings.model_copy(update={"phraseness": "log-dice"})))


def rank(job: Job) -> RankedList:
    settings, corpus = job.settings, job.corpus
    # One occurrence shows no slot.
    usual = _USUAL_MIN_COUNT - (corpus.n_distinct_words < _SMALL_CORPUS)
    min_count = max(2, job.filters.min_count(corpus, usual))
    by_lemma = job.filters.by_lemma(corpus, by_default=False)
    ngrams = Ngrams(
        corpus, min_count=min_count, max_words=MAX_PART_WORDS, by_lemma=by_lemma, punctuation=False
    )
    frames = Frames(ngrams, *_parts(job.filters, ngrams), min_count)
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
    weight = np.sqrt(strength.clip(min=0)) * np.log2(frames.table["distinct"].to_numpy())
    ids = ids[np.argsort(-weight[ids], kind="stable")]
    ids = best_with_open_slot(
        frames, ids, max(_LEAST_ROWS, corpus.n_distinct_words // _WORDS_PER_ROW)
    )
    if not len(ids):
        raise NothingPasses(nothing)
    table = _describe(job.parts, frames, ids)
    dp, shape = table.pop("dp"), frames.mean(partial(frame_shape, frames), ids)
    table = table.assign(attraction=strength[ids], shape=shape, score=weight[ids] * shape)
    table = job.filters.without_stop_list(table)
    by_counts = settings.phraseness in COUNT_MEASURES
    if not by_counts:
        weights = table["score"].nlargest(_n_scored(job))
        table = table.join(_measured(job.sampling(), frames, weights))
        if table["dependence"].isna().all():
            raise NothingPasses(
                "The model knows none of the frames' words. "
                "Choose one for the language with --model."
            )
        table["contexts"] = table["contexts"].fillna(0).astype(int)
        table["score"] *= _model_factor(table)
    measure = "count-frames" if by_counts else "frames"
    method = {"measure": measure, "min_count": min_count, "by_lemma": by_lemma}
    return RankedList([table.assign(dp=dp)], frames, method)


def _parts(filters: Filters, ngrams: Ngrams) -> tuple[np.ndarray, np.ndarray]:
    """The single words that may touch a slot, and the n-grams that a fixed part may be.

    An article, pronoun or auxiliary alone goes with anything, and so is no part.
    """

    def is_unfit(found: Occurrences) -> np.ndarray:
        unfit = ~found.all(found.shard.has_letter & ~found.shard.is_address)
        if not filters.settings.split_words:
            unfit |= filters.holds_split_word(found)
        return unfit if filters.settings.names else unfit | holds_name(found)

    def says_something(found: Occurrences) -> np.ndarray:
        return found.any(~is_function_word(found.shard) | is_conjunction(found.shard))

    ids = np.arange(len(ngrams))
    ids = ids[ngrams.mean(is_unfit, ids, threads=filters.settings.split_words) <= 0.5]
    is_word = ngrams.table["n_tokens"].to_numpy()[ids] == 1
    return ids[is_word], ids[ngrams.mean(says_something, ids) >= 0.5]


def _describe(parts: Parts, frames: Frames, ids: np.ndarray) -> pd.DataFrame:
    def fixed_spelling(found: Occurrences) -> np.ndarray:
        (start, end), spelling = frames.slots(found), found.shard.spelling_keys
        return mix(spelling(found.start, start), 0) + spelling(end, found.end)

    def fixed_text(found: Occurrences) -> pa.Array:
        (start, end), texts = frames.slots(found), found.shard.text_column
        slot = pa.scalar(" _ ", pa.large_string())
        return pc.binary_join_element_wise(texts(found.start, start), texts(end, found.end), slot)

    def expects_more(found: Occurrences) -> np.ndarray:
        shard = found.shard
        # Stop lists hold nouns too, such as "Jahr".
        return (shard.is_stop & shard.where_form(str.islower) & ~shard.ends_clause)[found.last]

    def describe(rows: Columns) -> pd.DataFrame:
        counts, phrases = count_by_document(rows), frames.read(commonest(rows, 1), fixed_text)
        columns = {"phrase": phrases.to_numpy(False), "documents": counts.range}
        return pd.DataFrame(columns | {"dp": parts.dispersion(counts).gries_dp()}, counts.ids)

    features = {"value": fixed_spelling, "document": document}
    table = pd.concat(frames.gathered(features, ids, describe, with_repeats=True)).loc[ids]
    table["phrase"] += np.where(frames.mean(expects_more, ids) > 0.9, " _", "")
    counts = frames.table.loc[ids, ["frequency", "distinct", "slot_width"]].astype(np.int64)
    return counts.join(table).join(commonest_fillers(frames, ids))


def _model_factor(table: pd.DataFrame) -> pd.Series:
    return _LEAST_DEPENDENCE + table["dependence"].fillna(0).clip(lower=0)


def _measured(sampling: Sampling, frames: Frames, weights: pd.Series) -> pd.DataFrame:
    ids = weights.index.to_numpy()
    evidence = TypeEvidence(frames, sampling, partial(_layouts, frames))
    evidence.raise_to(ids, sample_size(sampling.max_contexts, 1), "Scoring patterns")
    if sampling.max_contexts == "auto":
        scores = weights * (_model_factor(_dependence(evidence, frames, ids)) + _BENEFIT_OF_DOUBT)
        best = scores.nlargest(_BEST_ROWS).index.to_numpy()
        evidence.raise_to(best, _USUAL_CONTEXTS, "Scoring the best patterns")
    return _dependence(evidence, frames, ids)


def _dependence(evidence: TypeEvidence, frames: Frames, ids: np.ndarray) -> pd.DataFrame:
    """How much each part tells the model about the other, while the filler stays visible."""
    sums = np.empty((len(ids), 4))
    shapes = frames.table.loc[ids].groupby(["n_left", "n_right"]).indices
    for (n_left, n_right), rows in shapes.items():
        sizes = np.array([n_left, n_left, n_right, n_right], dtype=int)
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
