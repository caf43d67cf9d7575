"""The counts of each row, and every measure that follows from them."""

import numpy as np
import pandas as pd

from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.keyphrases.reference import Reference
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.measures import keyness

# The name of each measure for --keyness, and of its column.
COUNT_MEASURES = {
    "llr": "G2",
    "chi-squared": "chi_squared",
    "log-ratio": "log_ratio",
    "conservative-log-ratio": "conservative_log_ratio",
    "simple-maths": "simple_maths",
    "tf-idf": "tf_idf",
    "text-dispersion": "text_dispersion",
}


def count_columns(
    job: Job, ngrams: Ngrams, reference: Reference, rows: pd.DataFrame
) -> pd.DataFrame:
    """All come from the true counts, with repeated sentences, so that a reader can redo them."""
    ids, n_documents = rows.index.to_numpy(), len(job.corpus.documents)
    f1, range1 = rows["frequency"].to_numpy(), rows["documents"].to_numpy()
    f2, range2 = reference.frequency[ids], reference.range[ids]
    n2 = np.where(np.isnan(f2), np.nan, reference.n_words)
    counts = f1, job.corpus.n_words, f2, n2
    low, high = keyness.log_ratio_interval(*counts)
    dispersion = job.dispersion(ngrams, ids)
    columns = {
        "f1": f1,
        "N1": job.corpus.n_words,
        "f2": pd.array(f2, dtype="Int64"),
        "N2": pd.array(n2, dtype="Int64"),
        "range1": range1,
        "range2": pd.array(range2, dtype="Int64"),
        "G2": keyness.log_likelihood(*counts),
        "log_ratio": keyness.log_ratio(*counts),
        "log_ratio_low": low,
        "log_ratio_high": high,
        "conservative_log_ratio": keyness.conservative_log_ratio(*counts),
        "chi_squared": keyness.chi_squared(*counts),
        "simple_maths": keyness.simple_maths(*counts),
        "tf_idf": keyness.tf_idf(f1, range1, n_documents),
        "text_dispersion": keyness.text_dispersion_keyness(
            range1, n_documents, range2, reference.n_documents
        ),
        "juilland_d": dispersion.juilland_d(),
        "carroll_d2": dispersion.carroll_d2(),
        "dp": dispersion.gries_dp(),
        "kl": dispersion.kl_divergence(),
    }
    return pd.DataFrame(columns, index=ids)
