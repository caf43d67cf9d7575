"""The template, styles, scripts and data, joined into one page."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from kpx_spacy.corpus.results import Results
from kpx_spacy.report import methods
from kpx_spacy.report.page.data import MAX_ROWS, page_data
from kpx_spacy.wording import counted

_SCRIPTS = ("common.js", "filters.js", "table.js", "lines.js", "detail.js", "plot.js", "main.js")
_DUPLICATES_SHOWN = 500


def write_report(results: Results, path: Path) -> None:
    """The page with concordance lines. The run's record gains how many words they quote."""
    data = page_data(results, results.tables(top=MAX_ROWS), with_text=True)
    results.run["quoted_words"] = data["quotedWords"]
    _write(results, data, path)


def write_page_to_publish(
    results: Results, path: Path, lists: Sequence[str] | None, top: int | None
) -> None:
    """The page without running text."""
    tables = results.tables(lists, MAX_ROWS if top is None else min(top, MAX_ROWS))
    _write(results, page_data(results, tables, with_text=False), path)


def _write(results: Results, data: dict[str, Any], path: Path) -> None:
    run = results.run
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(_asset("page.html")).render(
        run=run,
        quoted=data["quotedWords"] and methods.quoted_share(run),
        counted=counted,
        paragraph=methods.methods_paragraph(run),
        notes=methods.reading_notes(run),
        settings=methods.settings_given(run),
        n_duplicates=len(results.corpus.duplicates.copies),
        duplicates=results.first_duplicates(_DUPLICATES_SHOWN).to_dict("records"),
        # Only this very script and style may run, and nothing may be fetched.
        policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        style=style,
        script=script,
        # Without "<", no text can close the element that holds it.
        data=json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
    )
    path.write_bytes(page.encode())


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
