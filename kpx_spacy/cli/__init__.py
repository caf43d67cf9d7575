"""The `kpx` command. Each module holds one command, and imports what is heavy only when it runs."""

import atexit
import gc
import logging
import re
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from kpx_spacy.cli.annotate import annotate
from kpx_spacy.cli.collocates import collocates
from kpx_spacy.cli.compare import compare
from kpx_spacy.cli.evaluate import evaluate
from kpx_spacy.cli.explore import explore
from kpx_spacy.cli.export import export
from kpx_spacy.cli.finetune import finetune
from kpx_spacy.cli.init import demo_corpus, init
from kpx_spacy.cli.kwic import kwic
from kpx_spacy.cli.rank import rank
from kpx_spacy.cli.search_options import SEARCH_CONTEXT
from kpx_spacy.cli.table import table
from kpx_spacy.cli.thesis import thesis
from kpx_spacy.cli.training_data import convert, idiom_data, silver
from kpx_spacy.errors import KpxError

_IN_PROJECT_FILE = ("rank", "thesis", "finetune", "convert", "silver", "idiom-data")


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """An option with an empty value is left out: that is an unset variable of project.yml."""
        # On Windows, spaCy passes the quotes of project.yml on.
        if args and args[0] in _IN_PROJECT_FILE:
            args = [re.sub(r'^"(.*)"$', r"\1", argument) for argument in args]
        kept: list[str] = []
        for argument in args:
            if not argument and kept and kept[-1].startswith("--"):
                kept.pop()
            elif not re.fullmatch(r"--[a-z-]+=", argument):
                kept.append(argument)
        return super().parse_args(ctx, kept)


app = typer.Typer(
    cls=_Commands,
    name="kpx",
    help="Find the idioms, patterns and key phrases of a corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_FOR_RESULTS = (rank, explore, kwic, collocates, table, export, annotate, evaluate, compare, thesis)
_FOR_PROJECTS = (finetune, convert, silver, idiom_data, init, demo_corpus)
for command in (*_FOR_RESULTS, *_FOR_PROJECTS):
    app.command(context_settings=SEARCH_CONTEXT if command in (kwic, collocates) else None)(command)


def _skip_last_collection() -> None:
    """It takes a second. But triton would report its frozen objects as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    """Run the command line, and turn the user's mistakes into one-line messages."""
    # Else the collector walks the imported modules again and again.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(_skip_last_collection)
    log = logging.getLogger("kpx_spacy")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="kpx")
    except (KpxError, OSError) as error:
        sys.exit(f"Error: {error}")
