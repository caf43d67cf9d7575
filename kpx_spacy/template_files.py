"""The spaCy project that `kpx init` hands out."""

from pathlib import Path

from kpx_spacy.files import write_unless_taken

_PACKAGE = Path(__file__).parent


def copy_template(folder: Path) -> None:
    # A wheel holds a copy (see setup.py); an editable install has the checkout's own files.
    source = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
    files = [source / "project.yml", *sorted(source.glob("configs/*.cfg"))]
    write_unless_taken({folder / file.relative_to(source): file.read_bytes() for file in files})
