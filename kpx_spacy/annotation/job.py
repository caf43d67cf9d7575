"""What `kpx annotate` does, as a Python call."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kpx_spacy.annotation.annotating import annotate_documents
from kpx_spacy.annotation.components import add_components
from kpx_spacy.annotation.output import Output
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.readers.reader import STANDARD_INPUT, CorpusReader

log = logging.getLogger(__name__)


def annotate_files(
    files: Sequence[Path],
    *,
    format: str | None = None,
    out: Path | None = None,
    all_spans: bool = False,
    lang: str | None = None,
    pipeline: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    **settings: Any,
) -> None:
    """Annotate files, or standard input if there are none. `settings` go to `add_components`."""
    if not files and sys.stdin.isatty():
        raise KpxError("Name a file to annotate, or pipe text into the command.")
    output = Output.choose(format, out, all_spans=all_spans)
    reader = CorpusReader(
        files or STANDARD_INPUT,
        text_column=text_column,
        encoding=encoding,
        skip_bad=skip_bad,
        verbatim=True,
    )
    nlp, documents = load_language(lang, pipeline, reader)
    add_components(nlp, scored=output.scored, only_idioms=output.format == "cupt", **settings)
    output.write(annotate_documents(documents, nlp))
    for line in reader.log.lines():
        log.warning("%s", line)
