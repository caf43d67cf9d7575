"""Training a foreground model on a corpus."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kpx_spacy.compute.progress import progress_bar
from kpx_spacy.corpus.tokens.passages import Passages
from kpx_spacy.mlm.finetune.run import (
    FinetuneEstimate,
    FinetuneReport,
    Progress,
    finetune,
    rehearse,
)
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.readers.any_corpus import CorpusSource, read_documents
from kpx_spacy.readers.selection import Selection
from kpx_spacy.readers.source import ReadingOptions

log = logging.getLogger(__name__)


def finetune_corpus(
    corpus: CorpusSource,
    out: Path | str,
    settings: FinetuneSettings | None = None,
    *,
    lang: str | None = None,
    where: str | Iterable[str] | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    dry_run: bool = False,
) -> FinetuneReport | FinetuneEstimate:
    """Continue a masked model's training on a corpus, and save it in the folder `out`.

    `corpus` is a path, or an iterable of texts, Docs or Documents. `where` selects documents by
    their metadata. The same call resumes a run that was killed. A `dry_run` writes nothing, and
    returns the work that is left and its time.
    """
    settings = settings or FinetuneSettings()
    options = ReadingOptions(text_column, skip_bad, encoding)
    notes: list[str] = []
    documents = Selection.parse(where).select(read_documents(corpus, options, notes))
    nlp, documents = load_language(lang, None, documents)
    passages = Passages(documents, nlp, remove_repeats=settings.remove_repeats)
    if dry_run:
        return rehearse(passages, out, settings, lang=str(nlp.lang))
    with _training_progress(passages, notes) as progress:
        return finetune(passages, out, settings, lang=str(nlp.lang), progress=progress)


@contextmanager
def _training_progress(passages: Passages, notes: list[str]) -> Iterator[Progress]:
    """The bar opens at the first step, when the text has been read and the steps are known."""
    with ExitStack() as stack:
        advance = None

        def progress(step: int, n_steps: int) -> None:
            nonlocal advance
            if advance:
                advance(1)
                if step == n_steps:
                    stack.close()
                return
            for note in notes:
                log.info("%s", note)
            log.info(
                "Read %s sentences, and left out %s as repeats.",
                *(f"{n:,}" for n in (passages.n_sentences, passages.n_repeats)),
            )
            if step:
                log.info("Resuming after step %d of %d.", step, n_steps)
            advance = stack.enter_context(progress_bar("Training", n_steps - step, "steps"))

        yield progress
