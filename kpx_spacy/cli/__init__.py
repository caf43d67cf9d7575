"""The `kpx` command. Each module holds one command, and imports what is heavy only when it runs."""

import logging
import sys

import typer

from kpx_spacy.cli.annotate import annotate
from kpx_spacy.cli.evaluate import evaluate
from kpx_spacy.cli.export import export
from kpx_spacy.cli.finetune import finetune
from kpx_spacy.cli.init import demo_corpus, init
from kpx_spacy.cli.kwic import KWIC_CONTEXT, kwic
from kpx_spacy.cli.rank import rank
from kpx_spacy.cli.thesis import thesis
from kpx_spacy.errors import KpxError

app = typer.Typer(
    name="kpx",
    help="Find the idioms, patterns and key phrases of a corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (rank, kwic, export, annotate, finetune, thesis, evaluate, init, demo_corpus):
    app.command(context_settings=KWIC_CONTEXT if command is kwic else None)(command)


def main() -> None:
    """Run the command line, and turn the user's mistakes into one-line messages."""
    log = logging.getLogger("kpx_spacy")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="kpx")
    except (KpxError, OSError) as error:
        sys.exit(f"Error: {error}")
