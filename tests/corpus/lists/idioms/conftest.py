import numpy as np
import pytest

from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.tagger.heads.link_head import LinkScores

KNOWN = [
    "spill the beans",
    "take something for granted",
    "lose one's temper",
    "red tape",
    "marks and spencer",
    "unter die Lupe nehmen",
]
# A word in a sentence that tells the head how sure to be there.
CUES = {"literally": 0.0, "hardly": 0.05, "faintly": 0.3, "maybe": 0.4}
_REACH = 14


class ScriptedFinder:
    """A head that finds the `KNOWN` idioms, and only "the beans" after the word "stump"."""

    def __init__(self, lang, engine, saved):
        self._known, self._stumps = Dictionary(KNOWN, lang), Dictionary(["the beans"], lang)

    def scores(self, text):
        membership, role = np.zeros(len(text), np.float32), np.zeros(len(text), int)
        opening, steps = np.full(len(text), -20.0), np.full((len(text), _REACH), -20.0)
        for part in text.sentence_slices():
            words = text.words[part]
            dictionary = self._stumps if "stump" in words else self._known
            for match in dictionary.match(words):
                members = part.start + np.array(match.members)
                membership[members] = min(CUES.get(word, 0.9) for word in words)
                role[members], opening[members[0]] = match.roles, 0
                if "faintly" not in words:  # Else its members are not linked, and so no find.
                    steps[members, np.diff(members, append=members[-1])] = 0
        return LinkScores(membership, opening, np.zeros(len(text), int), role, steps)


@pytest.fixture
def scripted(rank, monkeypatch):
    """`rank` for the idioms, with a tiny model under a scripted head."""
    monkeypatch.setattr("kpx_spacy.tagger.idioms.finder.IdiomFinder", ScriptedFinder)
    return lambda corpus, out=None, **settings: rank(corpus, out, **{"lists": "idioms"} | settings)
