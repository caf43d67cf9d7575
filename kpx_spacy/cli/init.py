"""`kpx init` and `kpx demo-corpus`: what a spaCy project needs before its first run."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.files import write_unless_taken

_PACKAGE = Path(__file__).parents[1]


def init(folder: Annotated[Path, typer.Argument(help="The folder of the new project.")]) -> None:
    """Write project.yml and configs/, for `spacy project run`."""
    # A wheel holds a copy (see setup.py); an editable install has the checkout's own files.
    source = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
    files = [source / "project.yml", *sorted(source.glob("configs/*.cfg"))]
    write_unless_taken({folder / file.relative_to(source): file.read_bytes() for file in files})
    print(f"Wrote a project into {folder}. In that folder, try: python -m spacy project run demo")


def demo_corpus(
    out: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    since: Annotated[int, typer.Option(help="The first year.")] = 2017,
    until: Annotated[int, typer.Option(help="The last year.")] = 2026,
) -> None:
    """Save State of the Union addresses as a corpus to try things on."""
    from kpx_spacy.readers.demo import write_addresses

    write_addresses(out, since, until)
