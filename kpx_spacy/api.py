"""The corpus job as one Python call."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language

from kpx_spacy.corpus.database import shared_database
from kpx_spacy.corpus.intake import CorpusSource, take_in
from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.run import check_settings, rank_lists
from kpx_spacy.corpus.settings import RankSettings
from kpx_spacy.corpus.store import open_store
from kpx_spacy.corpus.tsv import write_tsv
from kpx_spacy.report.page import write_report


def rank_corpus(
    corpus: CorpusSource,
    out: str | Path,
    *,
    background: CorpusSource | None = None,
    pipeline: str | Language | None = None,
    **settings: Any,
) -> Results:
    """Rank a corpus's phrases, key phrases and patterns, and write them into the folder `out`.

    corpus: A file or folder, or an iterable of texts, Docs or `Document`s.
    background: The same, or a frequency list, to find key phrases against.
    pipeline: A spaCy pipeline, or its name, whose tags, lemmas and entities are used.
    settings: The options of `kpx rank`, with underscores for hyphens.
    """
    checked = RankSettings.from_keywords(settings)
    check_settings(checked)
    with open_store(Path(out)) as store, shared_database(store.scratch):
        results = Results(out, rank_lists(take_in(corpus, background, pipeline, checked, store)))
        writers: dict[str, Callable[[Path], None]] = {
            f"{name}.tsv": partial(write_tsv, results.table(name)) for name in results.run["lists"]
        }
        writers["report.html"] = partial(write_report, results)
        store.finish_run(results.run, writers)
    return results
