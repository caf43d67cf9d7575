"""The counts of each row, and every measure that follows from them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpx_spacy.corpus.columns.dispersion import Parts
from kpx_spacy.corpus.columns.reference import Reference
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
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
# p < 0.05. Most of a large background is missing from a small corpus by chance.
_SIGNIFICANT_G2 = 3.84


def compared_columns(f1: np.ndarray, n1: int, f2: np.ndarray, n2: np.ndarray) -> dict[str, Any]:
    """What every list has beside a background. NaN is a count that it does not tell."""
    counts = f1, n1, f2, n2
    low, high = keyness.log_ratio_interval(*counts)
    return {
        "f1": f1,
        "N1": n1,
        "f2": pd.array(f2, dtype="Int64"),
        "N2": pd.array(n2, dtype="Int64"),
        "G2": keyness.log_likelihood(*counts),
        "log_ratio": keyness.log_ratio(*counts),
        "log_ratio_low": low,
        "log_ratio_high": high,
        "conservative_log_ratio": keyness.conservative_log_ratio(*counts),
    }


def is_underused(f1: ArrayLike, n1: int, f2: ArrayLike, n2: float) -> np.ndarray:
    return keyness.log_likelihood(f1, n1, f2, n2) <= -_SIGNIFICANT_G2


def count_columns(
    parts: Parts, reference: Reference, rows: pd.DataFrame, by_document: DocumentCounts
) -> pd.DataFrame:
    """All come from the true counts, with repeated sentences, so that a reader can redo them."""
    ids = rows.index.to_numpy()
    own = rows["frequency"], rows["documents"], reference.frequency[ids], reference.range[ids]
    # Most rows are rare, and so share their counts with many others.
    signatures = pd.DataFrame(dict(zip(("f1", "range1", "f2", "range2"), own, strict=True)), ids)
    alike = signatures.groupby(list(signatures), sort=False, dropna=False).ngroup().to_numpy()
    one_each = np.empty(alike.max(initial=-1) + 1, dtype=np.int64)
    one_each[alike] = np.arange(len(ids))
    measures = _measures(parts.corpus, reference, *(np.asarray(counts)[one_each] for counts in own))
    table, dispersion = measures.take(alike).set_axis(ids), parts.dispersion(by_document)
    table["juilland_d"], table["carroll_d2"] = dispersion.juilland_d(), dispersion.carroll_d2()
    table["dp"], table["kl"] = dispersion.gries_dp(), dispersion.kl_divergence()
    return table


def _measures(
    corpus: StoredCorpus,
    reference: Reference,
    f1: np.ndarray,
    range1: np.ndarray,
    f2: np.ndarray,
    range2: np.ndarray,
) -> pd.DataFrame:
    n_documents = len(corpus.document_words)
    n2 = np.where(np.isnan(f2), np.nan, reference.n_words)
    counts = f1, corpus.n_words, f2, n2
    compared = compared_columns(*counts)
    columns = {
        **{name: compared.pop(name) for name in ("f1", "N1", "f2", "N2")},
        "range1": range1,
        "range2": pd.array(range2, dtype="Int64"),
        **compared,
        "chi_squared": keyness.chi_squared(*counts),
        "simple_maths": keyness.simple_maths(*counts),
        "tf_idf": keyness.tf_idf(f1, range1, n_documents),
        "text_dispersion": keyness.text_dispersion_keyness(
            range1, n_documents, range2, reference.n_documents
        ),
    }
    return pd.DataFrame(columns)
