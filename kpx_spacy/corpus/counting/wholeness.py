"""What counts alone say about whether a phrase is a whole unit or a cutting from one."""

from functools import partial

import numpy as np
import pandas as pd

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.measures.association import npmi
from kpx_spacy.text.function_words import (
    is_determiner,
    is_formula_pronoun,
    is_function_word,
    is_infinitive_marker,
    is_link,
)

_FOLDING_SHARE = 2 / 3
_LONGEST_FORMULA, _LEAST_FORMULA_COUNT = 4, 10
_SHARE_ALONE, _FIXED_PRONOUN = 0.3, 0.15


def has_unit_shape(found: Occurrences) -> np.ndarray:
    """Whole written words, with no pronoun, auxiliary, conjunction or bare number at an edge.

    A determiner may open three words or more: "the status quo", but not "the top".
    """
    shard, first, last = found.shard, found.start, found.last
    is_grammar = is_function_word(shard) | ~shard.has_letter
    is_negator = shard.where_lower(shard.language.verb_negators.__contains__)
    opens = ~(is_grammar | is_infinitive_marker(shard) | is_negator)[first]
    opens |= (
        is_determiner(shard)[first] & (last - first > 1) & ~is_grammar[np.minimum(first + 1, last)]
    )
    cuts_word = shard.continues_word[first] | np.roll(shard.continues_word, -1)[last]
    starts_word = ~shard.continues_word | shard.is_inner_hyphen
    return opens & ~is_grammar[last] & ~cuts_word & any_between(starts_word, first + 1, found.end)


def has_formula_shape(found: Occurrences) -> np.ndarray:
    """A few whole words with a pronoun at one edge and a lexical word at the other: "thank you"."""
    shard, first, last = found.shard, found.start, found.last
    is_lexical, is_pronoun = ~is_function_word(shard) & shard.has_letter, is_formula_pronoun(shard)
    has_edges = is_pronoun[first] & is_lexical[last]
    has_edges |= is_pronoun[last] & is_lexical[first] & ~is_infinitive_marker(shard)[first]
    cuts_word = shard.continues_word[first] | found.after(shard.continues_word)
    return has_edges & ~cuts_word & (found.length <= _LONGEST_FORMULA)


def is_formula(ngrams: Ngrams, ids: np.ndarray, splits: pd.DataFrame) -> np.ndarray:
    """Whether the pronoun is fixed, or the words often make a whole clause. Else it is grammar."""
    is_alone = ngrams.mean(lambda found: at_clause_edge(found) == 1, ids) >= _SHARE_ALONE
    distinct = ngrams.table["distinct"].to_numpy()[ids]
    is_fixed = splits.loc[ids, "exclusivity"].to_numpy() >= _FIXED_PRONOUN
    return is_alone & (distinct > 2) | is_fixed & (distinct >= _LEAST_FORMULA_COUNT)


def split_associations(ngrams: Ngrams, ids: np.ndarray) -> pd.DataFrame:
    """How the two sides of each cut through a phrase attract each other in the corpus.

    `first` and `last` are the count-based npmi of an end word with the rest. At the weakest cut,
    `weakest` is that npmi and `exclusivity` how much one side raises the chance of the other.
    """
    distinct, lengths = (ngrams.table[name].to_numpy() for name in ("distinct", "n_tokens"))
    n_words = ngrams.corpus.n_distinct_words
    table = pd.DataFrame(0.0, index=ids, columns=["first", "last", "weakest", "exclusivity"])
    for length in np.unique(lengths[ids]).tolist():
        chosen = ids[lengths[ids] == length]
        by_npmi, by_chance = [], []
        for cut in range(1, length):
            sides = distinct[
                [ngrams.stretch(chosen, 0, cut), ngrams.stretch(chosen, cut, length - cut)]
            ]
            by_npmi.append(npmi(distinct[chosen], sides.T, n_words))
            by_chance.append((distinct[chosen] / sides - sides[::-1] / n_words).max(axis=0))
        weakest = np.min(by_npmi, axis=0), np.min(by_chance, axis=0).clip(min=0)
        table.loc[chosen] = np.stack([by_npmi[0], by_npmi[-1], *weakest], axis=1)
    return table


def find_wholes(ngrams: Ngrams, ids: np.ndarray) -> pd.Series:
    """For each of `ids` that hardly occurs outside a longer one of them, the longest such."""
    distinct, lengths = (ngrams.table[name].to_numpy() for name in ("distinct", "n_tokens"))
    whole = np.full(len(ngrams), -1)
    # Whatever is around a single occurrence is always around it.
    recurring = ids[distinct[ids] > 1]
    for length in np.unique(lengths[recurring]).tolist():
        longer = recurring[lengths[recurring] == length]
        for size in range(2, length):
            for offset in range(length - size + 1):
                parts = ngrams.stretch(longer, offset, size)
                folds = distinct[longer] >= _FOLDING_SHARE * distinct[parts]
                whole[parts[folds]] = longer[folds]
    while (is_part_too := (whole >= 0) & (whole[whole] >= 0)).any():
        whole[is_part_too] = whole[whole[is_part_too]]
    folded = ids[whole[ids] >= 0]
    return pd.Series(whole[folded], index=folded)


def is_outshone(ngrams: Ngrams, ids: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Whether each of the rising `ids` occurs once, and there overlaps a better one.

    Counts cannot tell where such a phrase ends, so the scores do.
    """
    is_single = ngrams.table["distinct"].to_numpy()[ids] == 1
    for found in ngrams.occurrences(ids) if is_single.any() else ():
        rows = np.searchsorted(ids, found.type)
        taken = found.best_without_overlap(scores[rows], 0)
        is_single[rows[taken]] = False
    return is_single


def freedom(ngrams: Ngrams, ids: np.ndarray) -> np.ndarray:
    """The chance that two occurrences have different words beside them, on the worse side.

    Punctuation and function words are the grammar around any unit, and always count as different.
    """
    sides = (partial(_bound_neighbour, by_lemma=ngrams.by_lemma, side=side) for side in (-1, 1))
    alike = np.maximum(
        *(ngrams.sum_over_values(side, ids, lambda n: n * (n - 1)) for side in sides)
    )
    distinct = ngrams.table["distinct"].to_numpy()[ids]
    # One imagined occurrence elsewhere keeps two alike from ruling a phrase out.
    return 1 - alike / (distinct * (distinct + 1.0))


def _bound_neighbour(found: Occurrences, by_lemma: bool, side: int) -> np.ndarray:
    """The lexical word before (-1) or after (1) each occurrence, else a key that no other has."""
    shard = found.shard
    is_lexical = ~(is_function_word(shard) | shard.is_break)
    if side < 0:
        is_lexical = is_lexical & ~is_infinitive_marker(shard)
    beside = found.before if side < 0 else found.after
    own_key = mix(found.start << 32, shard.number)
    keys = np.where(beside(is_lexical), beside(shard.keys(by_lemma)), own_key)
    # After "en faveur", "de", "du" and "des" are one word.
    return np.where(beside(is_link(shard)) & (side > 0), 0, keys)


def at_clause_edge(found: Occurrences) -> np.ndarray:
    """How many of its two ends meet punctuation or an end of the sentence, as a share."""
    ends_clause = found.shard.ends_clause
    opens_clause = np.roll(found.shard.is_break, 1) | found.shard.starts_sentence
    return (opens_clause[found.start].astype(float) + ends_clause[found.last]) / 2


def opens_with_determiner(found: Occurrences) -> np.ndarray:
    return is_determiner(found.shard)[found.start]
