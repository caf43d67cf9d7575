"""Which format results are exported in, and where to."""

import filecmp
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from kpx_spacy.corpus.results import Results
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.files import written_whole
from kpx_spacy.report.exports.chosen import Chosen
from kpx_spacy.report.exports.entries import glossary_entries
from kpx_spacy.report.exports.ruler import write_ruler_patterns
from kpx_spacy.report.exports.tbx import write_tbx
from kpx_spacy.report.exports.workbook import write_workbook
from kpx_spacy.report.page import write_page_to_publish
from kpx_spacy.store.tsv import write_cells


def _write_table(chosen: Chosen, path: Path, separator: str) -> None:
    entries = glossary_entries(chosen)
    write_cells([list(entries.columns), *entries.astype(str).to_numpy()], path, separator)


def _write_page(chosen: Chosen, path: Path) -> None:
    if chosen.accepted:
        raise KpxError("A page holds whole lists. Export accepted rows as .csv, .xlsx or .tbx.")
    write_page_to_publish(chosen.results, path, chosen.lists, chosen.top)


_WRITERS: dict[str, Callable[[Chosen, Path], None]] = {
    "xlsx": write_workbook,
    "csv": partial(_write_table, separator=","),
    "tsv": partial(_write_table, separator="\t"),
    "tbx": write_tbx,
    "span-ruler": write_ruler_patterns,
    "html": _write_page,
}
_BY_SUFFIX = {".jsonl" if name == "span-ruler" else f".{name}": name for name in _WRITERS}


def export(
    results: Results,
    out: str | Path,
    format: str | None = None,
    *,
    lists: Sequence[str] | None = None,
    top: int | None = None,
    accepted: bool = False,
) -> None:
    """Write the `top` rows of some `lists` (by default, everything) to a new file.

    format: "xlsx", "csv", "tsv", "tbx", "span-ruler" or "html". By default it follows the suffix.
    accepted: Only the rows that `decisions.tsv` accepts, as a glossary with their notes.
    """
    out = Path(out)
    format = format or _BY_SUFFIX.get(out.suffix.lower())
    if format is None:
        raise KpxError(f"Name a format for {out.name}: --format {', '.join(_WRITERS)}.")
    format = format.lower().replace("_", "-")
    check_choice("format", format, _WRITERS)
    with written_whole(out) as draft:
        _WRITERS[format](Chosen(results, lists, top, accepted), draft)
        # Even a file of ours may have been edited since.
        if out.exists() and not filecmp.cmp(draft, out, shallow=False):
            raise KpxError(f"{out} exists. Remove it, or name another file with --out.")
