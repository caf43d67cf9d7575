"""How much of the phrase list's top the default's screening keeps.

python -m benchmarks.screening CORPUS --lang CODE [--work DIR]

`--max-contexts all` takes hours on 250,000 words. The reference comes close to it: every row has
two contexts and the better ones 4 to 16, as for a named measure. The best 350 then get up to 64.
"""

import argparse
import tempfile
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import pandas as pd

from kpx_spacy import rank_corpus
from kpx_spacy.corpus.lists.phrases.cohesion import UnitCohesion
from kpx_spacy.corpus.scoring.contexts import Sampling
from kpx_spacy.corpus.scoring.rounds import TOP_ROWS, best, score_in_rounds

_CHECKED_ROWS, _CONTEXTS = 350, 64


class ThoroughCohesion(UnitCohesion):
    def table(self, weights: np.ndarray, rough: Callable[[], Sampling]) -> pd.DataFrame:
        evidence, rows = self._evidence(self._sampling), np.arange(len(weights))

        def raise_to(chosen: np.ndarray, size: int, label: str) -> bool:
            return evidence.raise_to(self._ids[np.isin(self._unit, chosen)], size, label)

        def scores() -> np.ndarray:
            return weights * self._cohesion(evidence)

        score_in_rounds(rows, raise_to, scores, "auto", "Scoring")
        raise_to(best(scores(), _CHECKED_ROWS), _CONTEXTS, "Checking")
        return self._columns(evidence).assign(score=scores(), screened=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--work", help="a folder that keeps the store")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:

        def rank() -> pd.DataFrame:
            out = args.work or scratch
            return rank_corpus(args.corpus, out, lang=args.lang, lists="phrases").phrases

        with patch("kpx_spacy.corpus.lists.phrases.units.UnitCohesion", ThoroughCohesion):
            reference = rank()
        default = rank()
    for top in (50, TOP_ROWS, 500):
        shared = set(default["phrase"][:top]) & set(reference["phrase"][:top])
        print(f"Top {top} of {len(default):,} shared with the reference: {len(shared) / top:.1%}")


if __name__ == "__main__":
    main()
