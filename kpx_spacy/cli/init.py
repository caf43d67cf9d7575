"""`kpx init` and `kpx demo-corpus`: what a spaCy project needs before its first run."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.template_files import copy_template


def init(folder: Annotated[Path, typer.Argument(help="The folder of the new project.")]) -> None:
    """Write project.yml and configs/, for `spacy project run`."""
    copy_template(folder)
    print(f"Wrote a project into {folder}. In that folder, try: python -m spacy project run demo")


def demo_corpus(
    out: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    since: Annotated[int, typer.Option(help="The first year.")] = 2017,
    until: Annotated[int, typer.Option(help="The last year.")] = 2026,
) -> None:
    """Save State of the Union addresses as a corpus to try things on."""
    from kpx_spacy.corpus.demo import write_addresses

    write_addresses(out, since, until)
