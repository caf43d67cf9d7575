"""The default ranking: the odds that a candidate is a term, by its shape, spread and meaning.

Shape and spread pick the first core terms. The encoder says how near all others are to them, which
picks a better core. Keyness comes last, and only orders the rows that are likely terms.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kpx_spacy.compute.budget import current_budget
from kpx_spacy.corpus.columns.dispersion import Parts
from kpx_spacy.corpus.columns.reference import Reference, type_texts
from kpx_spacy.corpus.counting.filters import passing
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences, document
from kpx_spacy.corpus.lists.terms.candidates import TermCandidates
from kpx_spacy.corpus.lists.terms.neighbours import count_neighbours
from kpx_spacy.corpus.lists.terms.row_words import RowWords
from kpx_spacy.corpus.lists.terms.topicality import nearness, predicted, word_vectors
from kpx_spacy.text.general_language import general_probabilities
from kpx_spacy.text.term_shape import count_content, is_named
from kpx_spacy.text.word_classes import MAX_CHARACTERS

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

Traits = dict[str, np.ndarray]
Summary = Callable[[np.ndarray], np.ndarray]

# How often each doubles the odds, as those of `term_shape` do.
BITS = {
    "base": -4.0,
    "neighbours": 0.3,
    "neighbours of a phrase": 0.9,
    "range": 0.2,
    "pasted": -0.7,
    "rarity": 0.8,
    "short": -1.0,
    "kind of word": 0.5,
    "core": 0.6,
    "near the core": 0.4,
}

_CORE_TERMS, _ROUNDS, _EMBEDDED_WORDS = 200, 3, 8_000
_DOUBLINGS_OF_A_SUBJECT, _LEAST_TRUST = 2, 0.4
# A row that may well be this many bits commoner than elsewhere loses nothing.
_FULL_OVER_LANGUAGE, _FULL_OVER_BACKGROUND, _LEAST_KEPT = 6, 2, 0.001
# Keyness and counts order the rows whose odds are this many times those at the cut. Among those
# that are all but certain, they alone do.
_LIKELY, _GREATEST_LEAD = 2, 4
_LETTERS_OF_A_SHORT_WORD, _SOLID_SHARE = 3, 0.6
# As in simple maths: below one in a million, being rarer still makes a word no more telling.
_SMOOTHING = 1e-6
# In orders of magnitude: from words of every day to those that a list barely has.
_RARITY_RANGE = (3.0, 6.5)
# So many words beside a word are seldom the same twice, unless the passage was pasted.
_PASTED_WIDTH, _CHANCE_REPEATS = 2, 2
# The share of a domain's terms that are well-formed candidates.
_RECALL = 0.9
_USUAL_TERM_RATE = 0.1
_BYTES_PER_TYPE = 250


class TermEvidence:
    """What is known of the well-formed among some types, which are its `ids`."""

    def __init__(
        self,
        ngrams: Ngrams,
        candidates: TermCandidates,
        reference: Reference,
        ids: np.ndarray,
        parts: Parts,
    ) -> None:
        self._ngrams, self._candidates = ngrams, candidates
        current_budget().check_room(
            _BYTES_PER_TYPE * len(ngrams),
            f"The default ranking's tables of {len(ngrams):,} types",
            "count fewer with a higher --min-count",
        )
        shape = candidates.shape_odds(ngrams, ids)
        self.ids = ids = passing(
            ids,
            shape > 0,
            "Nothing is a run of nouns and adjectives that are no stop words. Lower --min-count, "
            "or rank by a measure that takes any phrase, such as --keyness tf-idf.",
        )
        self._shape = shape[shape > 0]
        named, is_phrase = ngrams.mean(self._of_spans, ids).T
        # A name's words say little of what it names.
        self._plain = 1 - named
        # Where compounds are written solid, any noun may be what English writes as a phrase.
        is_solid = ngrams.corpus.lexicon.language.writes_compounds_solid
        self._is_phrase = np.maximum(is_phrase, _SOLID_SHARE * is_solid)
        self.neighbours = count_neighbours(ngrams, ids, 1)
        range_ = ngrams.variety(lambda found: parts.of_document[document(found)], ids)
        # A footer is in every document, but its neighbours do not vouch for that.
        self._range = np.minimum(range_, self.neighbours)
        self._rows = RowWords(ngrams, ids)
        self._words = self._rows.words
        self._texts = type_texts(ngrams, self._words)
        self._general = general_probabilities(self._texts, ngrams.corpus.lexicon.lang)
        self._over_language = self._words_log_ratio()
        self._over_background = self._own_log_ratio(reference)

    def table(self, engine: Engine) -> pd.DataFrame:
        """The `score`, what it is made of, and `above_cut`."""
        keyness = np.fmin(self._over_language, self._over_background)
        table = pd.DataFrame({"keyness": keyness}, index=self.ids)
        table["topicality"] = self._trusted(2 ** _bits(self.of_words() | self.meaning(engine)))
        table["phraseness"], table["shape"] = self._shape, chance(self._shape)
        table["spread"], table["neighbours"] = 2 ** _bits(self.spread()), self.neighbours
        odds = table[["topicality", "phraseness", "spread"]].prod(axis=1).to_numpy()
        cut = best_cut(odds)
        likely = _LIKELY * cut
        lead = np.clip(odds - likely, 0, None)
        lead /= 1 + lead / _GREATEST_LEAD
        table["score"] = np.minimum(odds, likely) + lead * self._claim_to_the_top()
        table["prominence"], table["above_cut"] = table["score"] / odds, odds >= cut
        return table

    def _claim_to_the_top(self) -> np.ndarray:
        """Few occurrences get the benefit of the doubt: a standard error more."""
        doubt = np.log2(np.e) / np.sqrt(self._ngrams.table["distinct"].to_numpy()[self.ids])
        shares = [
            (self._over_language + doubt) / _FULL_OVER_LANGUAGE,
            np.nan_to_num((self._over_background + doubt) / _FULL_OVER_BACKGROUND, nan=1),
        ]
        return np.clip(shares, _LEAST_KEPT, 1).prod(axis=0) * np.sqrt(self.neighbours)

    def _trusted(self, topicality: np.ndarray) -> np.ndarray:
        """A subject's core terms recur. A novel has no subject, only rare words that are alike."""
        core = self._core(topicality * self._shape * 2 ** _bits(self.spread()))
        doublings = np.log2(self.neighbours[core]).sum() / max(len(core), 1)
        return topicality ** np.clip(doublings / _DOUBLINGS_OF_A_SUBJECT, _LEAST_TRUST, 1)

    def _core(self, odds: np.ndarray) -> np.ndarray:
        order = np.argsort(-odds, kind="stable")
        return order[self._plain[order] > 0.5][:_CORE_TERMS]

    def spread(self) -> Traits:
        doublings = np.log2(self.neighbours)
        frequency = self._ngrams.table["frequency"].to_numpy()[self.ids]
        return {
            "base": np.ones(len(self.ids)),
            "neighbours": doublings,
            "neighbours of a phrase": doublings * self._is_phrase,
            "range": np.log2(self._range),
            # A footer, or a fragment of a longer phrase, has the same neighbour every time.
            "pasted": np.log2(np.maximum(frequency / _CHANCE_REPEATS, 1)) * (self.neighbours == 1),
        }

    def of_words(self) -> Traits:
        rarity = self._rows.mean(np.clip(-np.log10(self._general), *_RARITY_RANGE))
        is_short = np.array([len(text) <= _LETTERS_OF_A_SHORT_WORD for text in self._texts])
        return {
            "rarity": self._plain * (rarity - rarity.mean()),
            "short": self._rows.mean(is_short),
        }

    def meaning(self, engine: Engine) -> Traits:
        """The encoder reads only the words of the likeliest rows. Others count as average."""
        odds = self._shape * 2 ** _bits(self.spread() | self.of_words())
        weight = self._rows.word_sums(odds)
        words = np.argsort(-weight, kind="stable")[: min(np.count_nonzero(weight), _EMBEDDED_WORDS)]
        if not len(words):
            return {}
        vectors = word_vectors([self._texts[word][:MAX_CHARACTERS] for word in words], engine)
        traits: Traits = {}
        for _ in range(_ROUNDS):
            traits = self._near_the_best(odds * 2 ** _bits(traits), words, vectors)
        return traits

    def _near_the_best(self, odds: np.ndarray, words: np.ndarray, vectors: np.ndarray) -> Traits:
        def of_rows(values: np.ndarray, summary: Summary) -> np.ndarray:
            of_words = np.zeros(len(self._words))
            of_words[words] = values
            return self._plain * summary(of_words)

        core = np.bincount(self._core(odds), minlength=len(odds))
        in_core, in_terms, in_rows = (
            self._rows.word_sums(values)[words]
            for values in (core, chance(odds), np.ones(len(odds)))
        )
        term_rate = (in_terms + _USUAL_TERM_RATE) / (in_rows + 1)
        return {
            "kind of word": of_rows(predicted(vectors, np.log(term_rate)), self._rows.least),
            "core": of_rows(predicted(vectors, np.sqrt(in_core)), self._rows.mean),
            "near the core": of_rows(nearness(vectors, in_core > 0), self._rows.mean),
        }

    def _words_log_ratio(self) -> np.ndarray:
        """The mean over a row's words, against the language at large."""
        seen = count_neighbours(self._ngrams, self._words, _PASTED_WIDTH)
        observed = seen / self._ngrams.corpus.n_distinct_words
        return self._rows.mean(np.log2(observed / (self._general + _SMOOTHING)))

    def _own_log_ratio(self, reference: Reference) -> np.ndarray:
        """NaN for a row that no background holds."""
        ngrams, seen = self._ngrams, reference.distinct[self.ids]
        observed = ngrams.table["distinct"].to_numpy()[self.ids] / ngrams.corpus.n_distinct_words
        return np.log2(observed * reference.n_distinct_words / np.where(seen > 0, seen, np.nan))

    def _of_spans(self, found: Occurrences) -> np.ndarray:
        roles = self._candidates.roles(found.shard)
        return np.c_[is_named(found, roles), count_content(found, roles.classes) > 1]


def best_cut(odds: np.ndarray) -> float:
    """The lowest score to keep for the best F1, if the scores are true odds."""
    odds = np.sort(odds)[::-1]
    found = np.cumsum(chance(odds))
    return odds[np.argmax(found / (np.arange(1, len(odds) + 1) + found[-1] / _RECALL))]


def _bits(traits: Traits) -> np.ndarray:
    return np.sum([BITS[name] * values for name, values in traits.items()], axis=0)


def chance(odds: np.ndarray) -> np.ndarray:
    return odds / (1 + odds)
