"""The default ranking: keyness x topicality x phraseness x spread.

In a product no factor can drown another by its unit, as phraseness did in the thesis's sum.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kpx_spacy.corpus.columns.dispersion import Parts
from kpx_spacy.corpus.columns.reference import Reference, type_texts
from kpx_spacy.corpus.counting.filters import passing, rows_of
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences, document
from kpx_spacy.corpus.lists.terms.neighbours import count_neighbours
from kpx_spacy.corpus.lists.terms.topicality import topic_deviations
from kpx_spacy.corpus.scoring.probing import CorpusProber
from kpx_spacy.text.function_words import is_stop_word
from kpx_spacy.text.general_language import general_probabilities
from kpx_spacy.text.term_shape import term_shape

FACTORS = ["keyness", "topicality", "phraseness", "spread"]
# As in simple maths: below one in a million, being rarer still makes a word no more telling.
_SMOOTHING = 1e-6
# So many words beside a word are seldom the same twice, unless the passage was pasted.
_PASTED_WIDTH = 2
_ROWS_AT_ONCE = 500_000


def term_scores(
    ngrams: Ngrams, reference: Reference, ids: np.ndarray, parts: Parts, prober: CorpusProber
) -> pd.DataFrame:
    """The `score`, its `FACTORS` and `neighbours`, for those of `ids` that could be terms."""
    phraseness = ngrams.mean(term_shape, ids)
    ids = passing(
        ids,
        phraseness > 0,
        "Every candidate is a number, or begins or ends with a stop word. Lower --min-count, or "
        "rank by a measure that takes any phrase, such as --keyness tf-idf.",
    )
    phraseness = phraseness[phraseness > 0]
    words = _content_words(ngrams)
    use = _use(parts, ngrams, np.union1d(ids, words))
    word_keyness, deviations = np.full((2, len(ngrams)), np.nan)
    texts = type_texts(ngrams, words)
    word_keyness[words] = _word_keyness(ngrams, reference, words, texts)
    word_use = rows_of(use, words)
    weights = word_keyness[words].clip(min=0) ** 2 * word_use["neighbours"]
    weights *= np.sqrt(word_use["range"])
    deviations[words] = topic_deviations(texts, weights.to_numpy(), prober.engine)

    def of_words(values: np.ndarray, summary: Callable[..., pd.Series]) -> np.ndarray:
        batches = np.array_split(ids, len(ids) // _ROWS_AT_ONCE + 1)
        rows = (pd.DataFrame(ngrams.word_values(batch, values)) for batch in batches)
        return np.concatenate([summary(part, axis=1).fillna(0) for part in rows])

    use = rows_of(use, ids)
    table = pd.DataFrame(index=use.index)
    table["keyness"] = np.fmin(
        of_words(word_keyness, pd.DataFrame.mean), _own_keyness(ngrams, reference, ids)
    )
    table["topicality"] = 2 ** of_words(deviations, pd.DataFrame.min)
    table["phraseness"] = phraseness
    table["spread"] = np.sqrt(use["neighbours"] * use["range"])
    table["neighbours"] = use["neighbours"]
    table["shape"] = phraseness
    table["score"] = table[FACTORS].prod(axis=1)
    return table


def _content_words(ngrams: Ngrams) -> np.ndarray:
    def is_content(found: Occurrences) -> np.ndarray:
        return (found.shard.has_letter & ~is_stop_word(found.shard))[found.start]

    words = np.flatnonzero(ngrams.table["n_tokens"] == 1)
    return words[ngrams.mean(is_content, words) > 0.5]


def _use(parts: Parts, ngrams: Ngrams, ids: np.ndarray) -> pd.DataFrame:
    """`neighbours`, and the `range` as far as they vouch for it: a footer is in every document."""
    neighbours = count_neighbours(ngrams, ids, 1)
    range_ = ngrams.variety(lambda found: parts.of_document[document(found)], ids)
    range_ = np.minimum(range_, neighbours)
    return pd.DataFrame({"neighbours": neighbours, "range": range_}, index=ids)


def _word_keyness(
    ngrams: Ngrams, reference: Reference, words: np.ndarray, texts: list[str]
) -> np.ndarray:
    """Log ratios. General frequencies fill in for the words that the background lacks."""
    general = general_probabilities(texts, ngrams.corpus.lexicon.lang)
    seen, size = reference.distinct[words], reference.n_distinct_words
    unseen = np.fmin(general, np.where(seen == 0, 0.5 / size, np.nan))
    expected = np.where(seen > 0, seen / size, unseen) + _SMOOTHING
    observed = count_neighbours(ngrams, words, _PASTED_WIDTH) / ngrams.corpus.n_distinct_words
    return np.log2(observed / expected)


def _own_keyness(ngrams: Ngrams, reference: Reference, ids: np.ndarray) -> np.ndarray:
    """The log ratio of what the background holds too: key words can make a commonplace."""
    seen = np.where(reference.distinct[ids] > 0, reference.distinct[ids], np.nan)
    observed = ngrams.table["distinct"].to_numpy()[ids] / ngrams.corpus.n_distinct_words
    return np.log2(observed * reference.n_distinct_words / seen)
