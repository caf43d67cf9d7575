"""Blanks: what a model expects where some words are masked, beside the chance of those words.

A probe reads one probability. A blank reads the whole vocabulary's, and so costs more to keep.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import batched, chain, pairwise
from math import nan
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.measures.phraseness import LN2
from kpx_spacy.mlm.alignment import Aligner, Alignment
from kpx_spacy.mlm.passes import CONTEXT_PIECES, Frame, Passes, plan_passes
from kpx_spacy.mlm.probes import Probe

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

_PIECES_KEPT, _WORDS_EXPECTED = 32, 10
# Each piece of a filler takes a pass. Eight long words have fewer.
_MOST_PIECES = 64
# Each holds the logits of the whole vocabulary.
_BLANKS_AT_ONCE = 128


class Blank(NamedTuple):
    """The piece ids of a sentence, in which `piece` is masked. The others may be masks too."""

    before: tuple[int, ...]
    piece: int
    after: tuple[int, ...]


class Answer(NamedTuple):
    """The log-probability of a blank's piece, the entropy there, and the likeliest pieces."""

    log_prob: float = nan
    entropy: float = nan
    pieces: Sequence[int] = ()
    chances: Sequence[float] = ()


class Filling(NamedTuple):
    """The blanks for some words in their sentence.

    `open` is one mask in their place, since more would tell the model how long they are. The
    `steps` reveal their pieces from left to right: masked all at once, "U.S." would surprise.
    """

    open: Blank
    steps: list[Blank]

    @classmethod
    def of(cls, aligner: Aligner, alignment: Alignment, start: int, end: int) -> Self:
        """For the words `start:end`. Words that the model cannot read have no steps."""
        first, past = alignment.word_start[start], alignment.word_end[end - 1]
        bounds = alignment.sentence_start[start], first, past, alignment.sentence_end[start]
        before, own, after = (tuple(alignment.ids[a:b].tolist()) for a, b in pairwise(bounds))
        if not alignment.is_known[start:end].all() or len(own) > _MOST_PIECES:
            own = ()
        steps = [
            Blank(before + own[:n], piece, (aligner.mask_id,) * (len(own) - n - 1) + after)
            for n, piece in enumerate(own)
        ]
        return cls(Blank(before, aligner.mask_id, after), steps)

    def surprise(self, answers: Mapping[Blank, Answer]) -> float:
        """In bits."""
        return -sum(answers[step].log_prob for step in self.steps) if self.steps else nan


class Expectation(NamedTuple):
    """`choices` is how many equally likely words would leave the model as unsure as it is."""

    choices: float
    expected: dict[str, float]

    @classmethod
    def of(cls, answers: Sequence[Answer], aligner: Aligner) -> Self:
        """The mean of some open blanks, which stand for the same slot."""
        chances: dict[str, float] = defaultdict(float)
        for answer in answers:
            for piece, chance in zip(answer.pieces, answer.chances, strict=True):
                if word := aligner.word(piece):
                    chances[word] += chance / len(answers)
        likeliest = sorted(chances.items(), key=lambda item: -item[1])[:_WORDS_EXPECTED]
        return cls(float(2 ** np.mean([answer.entropy for answer in answers])), dict(likeliest))


def distinct_passes(blanks: Iterable[Blank]) -> list[Blank]:
    """One for each input of the model."""
    return list({(blank.before, blank.after): blank for blank in blanks}.values())


def as_probes(blanks: Sequence[Blank]) -> tuple[Alignment, np.ndarray]:
    """Each blank as a sentence whose only word is its piece, and the probe for that word."""
    parts = [part for before, piece, after in blanks for part in (before, (piece,), after)]
    ids = np.fromiter(chain.from_iterable(parts), dtype=np.int64)
    bounds, is_known = running_total(list(map(len, parts))), np.ones(len(blanks), dtype=bool)
    alignment = Alignment(ids, bounds[1::3], bounds[2::3], bounds[:-1:3], bounds[3::3], is_known)
    return alignment, Probe((0,), 0).at(np.arange(len(blanks)))


def answer_blanks(engine: Engine, blanks: Iterable[Blank]) -> dict[Blank, Answer]:
    """Logarithms have base 2."""
    engine.load()
    aligner, context = engine.aligner, min(CONTEXT_PIECES, engine.max_pieces)
    frame = Frame(aligner.prefix, aligner.suffix, aligner.mask_id, context)
    answers: dict[Blank, Answer] = {}
    for part in batched(dict.fromkeys(blanks), _BLANKS_AT_ONCE, strict=False):
        passes = plan_passes(*as_probes(part), frame)
        batches = engine.in_batches(passes.row_bounds, partial(_read, engine, passes))
        reads = list(chain.from_iterable(batches))
        answers |= zip(part, (reads[read] for read in passes.piece_reads), strict=True)
    return answers


def _read(engine: Engine, passes: Passes, first_row: int, end_row: int) -> list[Answer]:
    batch = passes.batch(first_row, end_row)
    log_probs = engine.forward.logits(batch).log_softmax(dim=1)
    chances = log_probs.exp()
    own = log_probs[list(range(len(batch.targets))), batch.targets.tolist()] / LN2
    entropy = (chances * log_probs).sum(dim=1) / -LN2
    best = chances.topk(min(_PIECES_KEPT, chances.shape[1]))
    columns = own, entropy, best.indices, best.values
    return list(map(Answer, *(column.tolist() for column in columns), strict=True))
