"""Where everything lies in an output folder. docs/store.md says what each file holds."""

from pathlib import Path
from typing import NamedTuple

STORE, REPORT, DECISIONS = "store", "report.html", "decisions.tsv"
# In the store:
MANIFEST, LOCK, SCRATCH = "manifest.json", "lock", "scratch"
TOKENS, DOCUMENTS, SCORES, RUNS = "tokens", "documents", "scores", "runs"
TAGS, BLANKS = "tags", "blanks"
SAVED_DECISIONS, DECISIONS_LOCK = "decisions-saved.json", "decisions.lock"
# An output folder's manifest, as an archive names it.
MANIFEST_MEMBER = f"{STORE}/{MANIFEST}"


def store_folder(out: Path) -> Path:
    return out / STORE


def report_file(out: Path) -> Path:
    return out / REPORT


def table_file(out: Path, list_name: str) -> Path:
    return out / table_name(list_name)


def table_name(list_name: str) -> str:
    return f"{list_name}.tsv"


def thesis_table_name(number: str) -> str:
    return table_name(f"table-{number}")


class ShardFile(NamedTuple):
    """A shard's name, and the corpus-wide number of the document that it begins with."""

    name: str
    first_document: int

    def tokens(self, store: Path) -> Path:
        return store / TOKENS / f"{self.name}.parquet"

    def documents(self, store: Path) -> Path:
        return store / DOCUMENTS / f"{self.name}.parquet"

    def repeats(self, store: Path, digest: str) -> Path:
        """Named after a corpus's first shard, the file is cleared away with it."""
        return store / DOCUMENTS / f"{self.name}.repeats-{digest}"


class ScoreFolder(NamedTuple):
    """One model's log-probabilities or answers to blanks, or one head's tags."""

    store: Path
    model: str
    kind: str = SCORES

    def file(self, shard: int, name: str) -> Path:
        return self._of(shard) / f"{name}.parquet"

    def files(self, shard: int) -> list[Path]:
        return list(self._of(shard).glob("*.parquet"))

    def _of(self, shard: int) -> Path:
        return self.store / self.kind / self.model / f"{shard:05}"


def run_folder(store: Path, name: str) -> Path:
    return store / RUNS / name


def list_file(run: Path, list_name: str) -> Path:
    return run / f"{list_name}.parquet"


def slots_file(run: Path) -> Path:
    return run / "slots.json"


def occurrences_file(run: Path, list_name: str, *, background: bool = False) -> Path:
    return run / f"{list_name}.{'background' if background else 'occurrences'}.parquet"
