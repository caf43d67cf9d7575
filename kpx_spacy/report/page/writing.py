"""The template, styles, scripts and data, joined into one page."""

import base64
import hashlib
import json
import logging
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from kpx_spacy.corpus.results import Results
from kpx_spacy.report import methods
from kpx_spacy.report.decisions import Decisions
from kpx_spacy.report.page.data import MAX_ROWS, page_data
from kpx_spacy.report.page.slots import is_running_text
from kpx_spacy.wording import counted

# In the order in which they need each other.
_SCRIPTS = """
    common folding list address controls saving file-source server-source
    unsaved decisions decision-controls decisions-view filters columns table
    lines concordance bars dispersion evidence slots detail collocates search-view
    drawing charts figure-view scatter plot tabs keys main
"""
_STYLES = "base lists detail lines figures narrow print"
_DUPLICATES_SHOWN = 500

log = logging.getLogger(__name__)


def write_report(results: Results, path: Path) -> None:
    """The page with concordance lines. The run's record gains how many words they quote."""
    data = page_data(results, results.tables(top=MAX_ROWS), with_text=True)
    excerpts = data["excerpts"]
    results.run["quoted_words"] = excerpts["corpus"]["words"]
    results.run["quoted_background_words"] = excerpts.get("background", {}).get("words", 0)
    # Only a server can restore what was undone.
    data["decisions"] = Decisions(results).describe() | {"undone": []}
    if problem := data["decisions"]["problem"]:
        log.warning("The report shows no decisions. %s", problem)
    path.write_bytes(render(results, data))


def write_page_to_publish(
    results: Results, path: Path, lists: Sequence[str] | None, top: int | None
) -> None:
    """The page without running text, and without the user's notes."""
    tables = results.tables(lists, MAX_ROWS if top is None else min(top, MAX_ROWS))
    if (patterns := tables.get("patterns")) is not None and "fillers" in patterns:
        fillers = patterns["fillers"].map(_without_quotations, na_action="ignore")
        tables["patterns"] = patterns.assign(fillers=fillers)
    path.write_bytes(render(results, page_data(results, tables, with_text=False)))


def _without_quotations(fillers: str) -> str:
    def is_quotation(item: str) -> bool:
        return item.endswith(" (1)") and is_running_text(item.removesuffix(" (1)"), 1)

    return " | ".join(item for item in fillers.split(" | ") if not is_quotation(item))


def render(results: Results, data: dict[str, Any]) -> bytes:
    run, is_served = results.run, "server" in data
    style = "\n".join(_asset(f"styles/{name}.css") for name in _STYLES.split())
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS.split())
    # Only this very script and style may run, and nothing may be fetched but from our server.
    policy = [
        "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'",
        f"script-src {_hash(script)}; style-src {_hash(style)}; require-trusted-types-for 'script'",
        *(["connect-src 'self'"] if is_served else []),
    ]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(_asset("page.html")).render(
        run=run,
        sides=methods.side_names(run),
        is_served=is_served,
        has_text=data["hasText"],
        quoted=data["excerpts"] and methods.quoted_share(run),
        counted=counted,
        paragraph=methods.methods_paragraph(results),
        notes=methods.reading_notes(run),
        settings=methods.settings_given(run),
        n_duplicates=len(results.corpus.duplicates.copies),
        duplicates=results.first_duplicates(_DUPLICATES_SHOWN).to_dict("records"),
        policy="; ".join(policy),
        style=style,
        script=script,
        # Without "<", no text can close the element that holds it.
        data=json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
    )
    return page.encode()


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
