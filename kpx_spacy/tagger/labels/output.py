"""Writing Docs for `spacy train`, with a part held out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin

from kpx_spacy.errors import KpxError
from kpx_spacy.files import check_writable, written_whole
from kpx_spacy.wording import counted

_GENERATOR = "kpx training data"
# Neighbouring sentences share their phrases, so stretches are held out, not single Docs.
_N_STRETCHES = 100


@dataclass(frozen=True)
class TrainingFiles:
    """Where the Docs go. Whatever would fail at the end is refused at once."""

    out: Path
    held_out: Path | None = None
    share: float = 0.1

    def __post_init__(self) -> None:
        if not 0 < self.share < 1:
            raise KpxError(f"The share to hold out lies between 0 and 1, not at {self.share}.")
        if self.held_out and self.held_out.resolve() == self.out.resolve():
            raise KpxError("--out and --held-out name the same file.")
        for path in filter(None, (self.out, self.held_out)):
            if path.suffix != ".spacy":
                raise KpxError(f"spaCy trains only on files that end in .spacy, unlike {path}.")
            if path.exists() and not _is_ours(path):
                raise KpxError(f"{path} exists, and kpx did not write it. Name another file.")
            check_writable(path)

    def write(
        self,
        docs: list[Doc],
        left_out: Counter[str] | None = None,
        is_held: Sequence[bool] | None = None,
    ) -> str:
        """Returns an account of what was written. A Doc's first span group holds its phrases.

        Unless `is_held` says which Docs to hold out, stretches of them are.
        """
        if not any(next(iter(doc.spans.values())) for doc in docs):
            raise KpxError("Found no phrase to learn from, so nothing was written.")
        lines = []
        for path, part in self._parts(docs, is_held).items():
            part[0].user_data["generator"] = _GENERATOR
            with written_whole(path) as draft:
                DocBin(["ORTH", "SENT_START"], store_user_data=True, docs=part).to_disk(draft)
            groups = (
                f"{counted(sum(len(doc.spans.get(key, ())) for doc in part), 'span')} in {key!r}"
                for key in dict.fromkeys(key for doc in part for key in doc.spans)
            )
            lines.append(f"{path}: {counted(len(part), 'Doc')}, {', '.join(groups)}.")
        return "\n".join(
            lines + [f"Left out: {kind} ({n:,})." for kind, n in (+Counter(left_out)).items()]
        )

    def _parts(self, docs: list[Doc], is_held: Sequence[bool] | None) -> dict[Path, list[Doc]]:
        if self.held_out is None:
            return {self.out: docs}
        held = self._stretches(len(docs)) if is_held is None else np.array(is_held)
        if held.all() or not held.any():
            raise KpxError("There are too few idioms to hold some out. Leave out --held-out.")
        return {
            path: [docs[index] for index in np.flatnonzero(held == wanted)]
            for path, wanted in ((self.out, False), (self.held_out, True))
        }

    def _stretches(self, n_docs: int) -> np.ndarray:
        if (n := min(n_docs, _N_STRETCHES)) < 2:
            raise KpxError("There is only one Doc, so none can be held out.")
        n_held = min(max(round(n * self.share), 1), n - 1)
        return (np.random.default_rng(0).permutation(n) < n_held)[np.arange(n_docs) * n // n_docs]


def _is_ours(path: Path) -> bool:
    try:
        first = DocBin(store_user_data=True).from_disk(path).user_data[0]
    except OSError, ValueError, KeyError, TypeError, IndexError:
        return False
    return _GENERATOR.encode() in (first or b"")
