"""The whole experiment as one Python call."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from kpx_spacy.compute.database import shared_database
from kpx_spacy.corpus.intake import take_in
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.readers.any_corpus import CorpusSource
from kpx_spacy.settings import RankSettings
from kpx_spacy.store import layout
from kpx_spacy.store.output_folder import open_store
from kpx_spacy.store.tsv import write_tsv
from kpx_spacy.thesis.experiment import Experiment
from kpx_spacy.thesis.sample import draw_samples
from kpx_spacy.thesis.tables import LEGEND, LEGEND_NUMBER, TABLES
from kpx_spacy.wording import counted

_OPEN_SETTINGS = {
    *("lang", "text_column", "encoding", "skip_bad", "where", "background_where"),
    *("model", "adapter", "device", "precision", "seed"),
}

log = logging.getLogger(__name__)


def thesis_tables(
    corpus: CorpusSource,
    out: str | Path,
    *,
    foreground_model: str | Path,
    background: CorpusSource | None = None,
    sample: int = 10_000,
    ideal_sample: int = 1_000,
    rows: int | None = None,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Write the counterparts of tables 5.3 to 5.21 into `out`, and return them by number.

    sample, ideal_sample: The documents to score, and those of them for the ideal adaptation.
    rows: The rows of each ranking; by default as many as the thesis prints.
    settings: The options of `kpx thesis` for reading and for the models, with underscores.
    """
    for name, value in (("sample", sample), ("ideal_sample", ideal_sample), ("rows", rows)):
        check_range(name, 1 if value is None else value, 1)
    if fixed := sorted(settings.keys() - _OPEN_SETTINGS):
        raise KpxError(f"{fixed[0]} is not a setting of the thesis's experiment. Use rank_corpus.")
    if not foreground_model:
        raise KpxError("Name the model that `kpx finetune` wrote with --foreground-model.")
    checked = RankSettings(
        case="keep", repeats="keep", foreground_model=str(foreground_model), **settings
    )
    names = {number: layout.thesis_table_name(number) for number in [*TABLES, LEGEND_NUMBER]}
    with open_store(Path(out), list(names.values())) as store, shared_database(store.scratch):
        job = take_in(corpus, background, None, checked, store)
        aligner = job.model_pair()[0].prober.engine.aligner
        if not isinstance(job.background, StoredCorpus):
            log.warning("With no background corpus, tables 5.9 to 5.11 rank by phraseness alone.")
        sizes = sample, min(ideal_sample, sample)
        main, ideal = draw_samples(job.corpus, aligner, sizes, checked.seed)
        for label, drawn in (("Sample", main), ("For the ideal adaptation", ideal)):
            size = counted(drawn.n_words, "word"), counted(drawn.n_documents, "document")
            log.info("%s: %s in %s.", label, *size)
        on_main = Experiment(job, main)
        on_ideal = on_main if ideal.n_documents == main.n_documents else Experiment(job, ideal)
        tables = {
            number: table.make(on_ideal if table.on_ideal_sample else on_main, rows)
            for number, table in TABLES.items()
        }
        tables[LEGEND_NUMBER] = pd.DataFrame(LEGEND.items(), columns=["label", "formula"])
        store.write_outputs(
            list(names.values()),
            {names[number]: partial(write_tsv, table) for number, table in tables.items()},
        )
    return tables
