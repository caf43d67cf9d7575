"""Which format results are exported in, and where to."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from kpx_spacy.corpus.results import Results
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.files import written_whole
from kpx_spacy.report.exports.ruler import write_ruler_patterns
from kpx_spacy.report.exports.workbook import write_workbook
from kpx_spacy.report.page import write_page_to_publish

_WRITERS = {
    "xlsx": write_workbook,
    "span-ruler": write_ruler_patterns,
    "html": write_page_to_publish,
}
_BY_SUFFIX = {".xlsx": "xlsx", ".jsonl": "span-ruler", ".html": "html"}


def export(
    results: Results,
    out: str | Path,
    format: str | None = None,
    *,
    lists: Sequence[str] | None = None,
    top: int | None = None,
) -> None:
    """Write the `top` rows of some `lists` (by default, everything) to a new file.

    format: "xlsx", "span-ruler" or "html". By default it follows the suffix.
    """
    out = Path(out)
    format = format or _BY_SUFFIX.get(out.suffix.lower())
    if format is None:
        raise KpxError(f"Name a format for {out.name}: --format xlsx, span-ruler or html.")
    format = format.lower().replace("_", "-")
    check_choice("format", format, _WRITERS)
    with written_whole(out) as draft:
        _WRITERS[format](results, draft, lists, top)
        # Even a file of ours may have been edited since.
        if out.exists() and not filecmp.cmp(draft, out, shallow=False):
            raise KpxError(f"{out} exists. Remove it, or name another file with --out.")
