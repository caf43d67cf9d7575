"""From a row's slots to the model's blanks, and from its answers to what a slot allows."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kpx_spacy.corpus.slots.of_idioms import idiom_slots
from kpx_spacy.corpus.slots.of_patterns import pattern_slots
from kpx_spacy.corpus.slots.places import FoundSlot, Place, Rows
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.mlm.alignment import Aligner
from kpx_spacy.mlm.blanks import Answer, Blank, Expectation, Filling
from kpx_spacy.text.words import Sentence

SLOT_FINDERS = {"idioms": idiom_slots, "patterns": pattern_slots}
_FILLER_COLUMNS = ["filler", "frequency", "surprise", "usual", "left", "right", "document"]


@dataclass(frozen=True)
class Slot:
    """What one slot allows. docs/patterns.md explains the fields."""

    frame: str
    word: str | None
    surprise: float
    choices: float
    expected: dict[str, float]
    variety: int
    fillers: pd.DataFrame = field(repr=False)

    def describe(self) -> dict[str, Any]:
        """As plain data, with five significant digits and None for NaN."""
        fields = vars(self) | {"expected": list(self.expected.items())}
        fields["fillers"] = self.fillers.to_dict("records")
        return json.loads(
            json.dumps(fields),
            parse_constant=lambda _: None,
            parse_float=lambda digits: float(f"{float(digits):.5g}"),
        )


class _Line(NamedTuple):
    """A filler in its line. `usual` has an idiom's own word in its place."""

    left: str
    filler: str
    right: str
    n_words: int
    document: int
    filling: Filling
    usual: Filling | None


class Questions:
    """The blanks that the model must answer for some rows of one list."""

    def __init__(
        self, name: str, rows: Rows, corpus: StoredCorpus, aligner: Aligner, max_fillers: int
    ) -> None:
        self.ranks, self._corpus, self._aligner = list(rows.phrases), corpus, aligner
        self._slots = {
            rank: [(slot, *slot.fillers(max_fillers)) for slot in slots]
            for rank, slots in SLOT_FINDERS[name](rows).items()
        }
        wanted = {
            (place, slot.word)
            for slots in self._slots.values()
            for slot, fillers, _ in slots
            for place in [*slot.examples, *fillers]
        }
        self._lines: dict[tuple[Place, str | None], _Line] = {}
        in_order = sorted(wanted, key=lambda asked: asked[0])
        for number, own in groupby(in_order, lambda asked: asked[0].shard):
            shard = rows.shard(number)
            self._lines |= {asked: self._read(shard, *asked) for asked in own}

    def blanks(self, rank: int) -> list[Blank]:
        blanks = []
        for slot, fillers, _ in self._slots[rank]:
            for place in slot.examples:
                filling = self._lines[place, slot.word].filling
                blanks += [filling.open, *(filling.steps if slot.word else [])]
            for place in fillers:
                line = self._lines[place, slot.word]
                blanks += line.filling.steps + (line.usual.steps if line.usual else [])
        return blanks

    def quoted(self, rank: int) -> list[Place]:
        """The lines that `slots` shows."""
        return [place for _, fillers, _ in self._slots[rank] for place in fillers]

    def slots(self, rank: int, answers: Mapping[Blank, Answer]) -> list[Slot]:
        return [self._judged(*slot, answers) for slot in self._slots[rank]]

    def _judged(
        self,
        slot: FoundSlot,
        fillers: dict[Place, int],
        variety: int,
        answers: Mapping[Blank, Answer],
    ) -> Slot:
        examples = [self._lines[place, slot.word].filling for place in slot.examples]
        expectation = Expectation.of([answers[it.open] for it in examples], self._aligner)
        surprise = np.mean([it.surprise(answers) for it in examples]) if slot.word else nan
        lines = [self._lines[place, slot.word] for place in fillers]
        columns = {
            "frequency": list(fillers.values()),
            "surprise": [line.filling.surprise(answers) / line.n_words for line in lines],
            "usual": [2 ** -line.usual.surprise(answers) if line.usual else nan for line in lines],
        }
        table = pd.DataFrame(lines, columns=_Line._fields).assign(**columns)
        table["document"] = self._corpus.look_up(table["document"].to_numpy(int))["id"].to_numpy()
        table = table[_FILLER_COLUMNS].sort_values(["usual", "surprise"], ascending=False)
        table = table.reset_index(drop=True)
        return Slot(slot.frame, slot.word, float(surprise), *expectation, variety, table)

    def _read(self, shard: Shard, place: Place, word: str | None) -> _Line:
        _, *bounds = place
        tokens = slice(place.line_start, place.line_end)
        words, spaces = shard.forms[shard.form[tokens]].tolist(), shard.space_after[tokens].tolist()
        start, end = place.start - place.line_start, place.end - place.line_start

        def filling(filler: list[str]) -> Filling:
            sentence = Sentence([*words[:start], *filler, *words[end:]], spaces)
            return Filling.of(self._aligner, self._aligner.align([sentence]), start, end)

        left, filler, right = shard.texts(np.array(bounds[:-1]), np.array(bounds[1:]))
        return _Line(
            left + " " * (start > 0 and spaces[start - 1]),
            filler,
            " " * (end < len(words) and spaces[end - 1]) + right,
            n_words=max(int(np.count_nonzero(~shard.is_punct[place.start : place.end])), 1),
            document=int(shard.document[place.start]),
            filling=filling(words[start:end]),
            usual=filling([_as_cased_at(shard, place.start, word)]) if word else None,
        )


def _as_cased_at(shard: Shard, token: int, word: str) -> str:
    is_capitalised = shard.is_initial[token] and shard.has_capital[token]
    return word[:1].upper() + word[1:] if is_capitalised else word
