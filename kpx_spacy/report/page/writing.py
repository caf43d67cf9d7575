"""The template, styles, scripts and data, joined into one page."""

import base64
import hashlib
import json
from importlib.resources import files
from pathlib import Path

import jinja2

from kpx_spacy.corpus.results import Results
from kpx_spacy.report import methods
from kpx_spacy.report.page.data import page_data
from kpx_spacy.wording import counted

_SCRIPTS = ("common.js", "filters.js", "table.js", "lines.js", "detail.js", "plot.js", "main.js")
_DUPLICATES_SHOWN = 500


def write_report(results: Results, path: Path) -> None:
    run, data = results.run, page_data(results)
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(_asset("page.html")).render(
        run=run,
        private=methods.without_folders,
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
