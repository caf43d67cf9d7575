"""Finding a query's matches, by moving all candidates through a shard one term at a time."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.corpus.search.index import Index, continues_word
from kpx_spacy.corpus.search.matches import MASK_BITS, Matches
from kpx_spacy.corpus.search.query import ANY_LETTERS, JOINERS, TAGS, Query, Slot, Term, Word
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.errors import KpxError

_LONGEST_TOKEN = 100
# A search may try this many candidates for each token of a shard, or of one of the usual size.
_STEPS_PER_TOKEN = 3
_USUAL_SHARD = 1_000_000
_NO_WORDS: frozenset[Word] = frozenset()

type Candidates = np.ndarray
"""Four rows: where each began, where it has got to, where its last shown word ends, and the mask
of its tokens that lie in a gap."""
_START, _HERE, _END, _SKIPPED = range(4)


def find(query: Query, index: Index) -> Iterator[Matches]:
    """The matches of each shard, in the order of the text. None leaves its sentence."""
    if any(word.by_lemma for word in query.words):
        index.require("lemma")
    if any(word.tag for word in query.words):
        index.require("pos")
    moves = _Moves(index)
    for shard in map(index.shard, index.numbers):
        scan = _Scan(shard, index.readings(shard), moves, query.gap)
        found = [scan.sequence(terms) for terms in query.sequences]
        yield _shortest(shard.number, np.concatenate(found, axis=1))


def _shortest(number: int, found: Candidates) -> Matches:
    """Of the matches that share a start or an end, the shortest is the one meant."""
    start, _, end, skipped = found
    if (np.diff(start) <= 0).any() or (np.diff(end) <= 0).any():
        order = np.lexsort([skipped, end, start])
        order = order[np.diff(start[order], prepend=-1) != 0]
        order = order[np.lexsort([-start[order], end[order]])]
        order = order[np.diff(end[order], prepend=-1) != 0]
        start, _, end, skipped = found[:, order[np.argsort(start[order])]]
    has_mask = (skipped != 0) & (end - start <= MASK_BITS)
    members = np.where(has_mask, _bits(0, end - start) & ~skipped, 0)
    return Matches.in_shard(number, start, end, members)


def _bits(first: np.ndarray | int, past: np.ndarray) -> np.ndarray:
    return (np.int64(1) << past) - (np.int64(1) << first)


class _Moves:
    """What one token does to a term: it spells a word whole, or its beginning."""

    def __init__(self, index: Index) -> None:
        self._index, self._vocabulary = index, index.vocabulary
        self.of, self.beginnings = cache(self._of), cache(self._beginnings)
        self._fitting = cache(self._readings_that_fit)

    def _of(self, words: frozenset[Word]) -> dict[frozenset[Word], np.ndarray]:
        """For each rest that may be left to spell, the readings that leave it."""
        moves: dict[frozenset[Word], np.ndarray] = {}
        for word in words:
            fits = self._fitting(word._replace(tag=None))
            if word.tag:
                has_tag = self._vocabulary.tag == TAGS.index(word.tag)
                fits = has_tag if word.pattern == ANY_LETTERS else has_tag & fits
            moves[_NO_WORDS] = moves.get(_NO_WORDS, False) | fits
            for cut in range(1, 1 if word.is_type else min(len(word.pattern), _LONGEST_TOKEN)):
                # delay* needs no second token to match, and well-* does.
                if word.pattern[cut:] != ANY_LETTERS or word.pattern[:cut].endswith(JOINERS):
                    rest = frozenset([word._replace(pattern=word.pattern[cut:])])
                    fits = self._fitting(Word(word.pattern[:cut], word.by_lemma))
                    if fits.any():
                        moves[rest] = moves.get(rest, False) | fits
        return moves

    def _beginnings(self, words: frozenset[Word]) -> np.ndarray:
        """Three rows: the readings that can be a word's only token, its first and its second."""
        tables = np.zeros((3, len(self._vocabulary)), dtype=bool)
        for rest, fits in self.of(words).items():
            tables[1 if rest else 0] |= fits
            for following in self.of(rest).values():
                tables[2] |= following
        return tables

    def _readings_that_fit(self, word: Word) -> np.ndarray:
        vocabulary, lexicon = self._vocabulary, self._vocabulary.lexicon
        column = vocabulary.lemma if word.by_lemma else vocabulary.word
        if word.is_type:
            return vocabulary.matching(word.pattern, column)
        typed = lexicon.word(word.pattern)
        # A German sentence's first word has another type than its spelling.
        fits = vocabulary.matching(typed, column, vocabulary.word, vocabulary.spelling)
        if lexicon.case == "sentence" and ANY_LETTERS not in typed:
            fits |= self._of_usual_type(typed)
        if word.by_lemma:
            fits |= vocabulary.matching(lexicon.lemma(typed), column)
        return fits

    def _of_usual_type(self, spelling: str) -> np.ndarray | np.bool:
        """A list may spell "die" as "Die", so a spelling also stands for its commonest type."""
        vocabulary = self._vocabulary
        spelt = np.flatnonzero(vocabulary.matching(spelling, vocabulary.spelling))
        counts = np.bincount(vocabulary.word[spelt], self._index.word_counts(None)[spelt])
        return counts.any() and vocabulary.word == counts.argmax()


class _Scan:
    """Steps that move candidates through one shard."""

    def __init__(self, shard: Shard, readings: np.ndarray, moves: _Moves, gap: int) -> None:
        self._shard, self._readings, self._moves = shard, readings, moves
        self._gap = min(gap, len(shard))
        self._steps_left = _STEPS_PER_TOKEN * max(len(shard), _USUAL_SHARD)
        self._ends_sentence = np.append(shard.starts_sentence, True)
        self._beginnings: dict[frozenset[Word], np.ndarray] = {}

    def sequence(self, terms: tuple[Term, ...]) -> Candidates:
        first, words = next((n, term) for n, term in enumerate(terms) if not isinstance(term, Slot))
        found = self._before(self._first(words), terms[:first])
        for term in terms[first + 1 :]:
            found = self._over_gap(found[:, ~self._ends_sentence[found[_HERE]]], term)
            found = self._slot(found, term) if isinstance(term, Slot) else self._spell(found, term)
        return found

    def _first(self, words: frozenset[Word]) -> Candidates:
        start = np.flatnonzero(self._may_begin(words))
        return self._spell(np.stack([start, start, start, np.zeros_like(start)]), words)

    def _may_begin(self, words: frozenset[Word]) -> np.ndarray:
        """Whether each token spells one of the words, or with the next the beginning of one."""
        if words not in self._beginnings:
            whole, first, second = self._moves.beginnings(words)
            self._beginnings[words] = may_begin = whole.take(self._readings)
            if first.any():
                places = self._unspaced[second.take(self._after_unspaced)]
                may_begin[places[first.take(self._readings[places])]] = True
        return self._beginnings[words]

    def _spell(self, found: Candidates, words: frozenset[Word]) -> Candidates:
        """Past tokens that touch each other and together spell one of the words."""
        waiting: dict[frozenset[Word], list[Candidates]] = defaultdict(list, {words: [found]})
        spelt = [found[:, :0]]
        while waiting:
            # The longest rest comes first, so that each has its turn once.
            words = max(waiting, key=lambda rest: max(len(word.pattern) for word in rest))
            found = np.concatenate(waiting.pop(words), axis=1)
            self._spend(found.shape[1])
            readings = self._readings[found[_HERE]]
            for rest, fits in self._moves.of(words).items():
                chosen = np.flatnonzero(fits.take(readings))
                if rest:
                    last = found[_HERE, chosen]
                    is_open = ~self._shard.space_after[last] & ~self._ends_sentence[last + 1]
                    chosen = chosen[is_open]
                if len(chosen):
                    moved = found[:, chosen]
                    moved[_HERE] += 1
                    moved[_END] = moved[_HERE]
                    (waiting[rest] if rest else spelt).append(moved)
        return np.concatenate(spelt, axis=1)

    def _slot(self, found: Candidates, slot: Slot) -> Candidates:
        """Past any one word, with all its hyphenated parts."""
        self._spend(found.shape[1])
        found = found[:, self._starts_word(found[_HERE])]
        found[_HERE] = self._word_edges(found[_HERE] + 1, step=1)
        if slot.shown:
            found[_END] = found[_HERE]
        return found

    def _before(self, found: Candidates, slots: tuple[Term, ...]) -> Candidates:
        """Those that come right after a word for each slot."""
        place = found[_START]
        for slot in reversed(slots):
            self._spend(len(place))
            previous = self._word_edges(np.maximum(place - 1, 0), step=-1)
            fits = ~self._ends_sentence[place] & self._starts_word(previous)
            fits &= ~continues_word(self._shard)[place]
            found, place = found[:, fits], previous[fits]
            if slot == Slot(shown=True):
                found[_START] = place
        return found

    def _over_gap(self, found: Candidates, term: Term) -> Candidates:
        """To each place where the term may begin, past up to `gap` words and any punctuation."""
        if not self._gap:
            return found
        # Many ways may lead from one start to one place.
        found = found[:, np.unique(found[_START] << 32 | found[_HERE], return_index=True)[1]]
        here, bounds, words = found[_HERE], self._shard.sentence_bounds, self._word_starts
        furthest = words[np.minimum(np.searchsorted(words, here) + self._gap, len(words) - 1)]
        past = np.minimum(furthest + 1, bounds[np.searchsorted(bounds, here)])
        self._spend(int((past - here).sum()))
        places, owners = concatenated_ranges(here, past)
        if not isinstance(term, Slot):
            chosen = np.flatnonzero(self._may_begin(term).take(places))
            places, owners = places[chosen], owners[chosen]
        found = found[:, owners]
        found[_SKIPPED] |= _bits(found[_HERE] - found[_START], places - found[_START])
        found[_HERE] = places
        return found

    def _word_edges(self, places: np.ndarray, step: int) -> np.ndarray:
        """The places, moved until they are no longer inside a written word."""
        inside = np.arange(len(places))
        # No shard starts inside a word, so its end wraps around to an edge too.
        while len(inside := inside[continues_word(self._shard).take(places[inside], mode="wrap")]):
            places[inside] += step
            self._spend(len(inside))
        return places

    def _starts_word(self, places: np.ndarray) -> np.ndarray:
        return ~self._shard.is_punct[places] & ~continues_word(self._shard)[places]

    @cached_property
    def _unspaced(self) -> np.ndarray:
        return np.flatnonzero(~self._shard.space_after[:-1])

    @cached_property
    def _after_unspaced(self) -> np.ndarray:
        return self._readings.take(self._unspaced + 1)

    @cached_property
    def _word_starts(self) -> np.ndarray:
        is_start = ~continues_word(self._shard) & ~self._shard.is_punct
        return np.flatnonzero(np.append(is_start, True))

    def _spend(self, n_steps: int) -> None:
        self._steps_left -= n_steps
        if self._steps_left < 0:
            raise KpxError(
                "The search was stopped, because too much of the corpus fits it. Give more "
                "letters or rarer words, fewer wildcards, or a smaller gap."
            )
