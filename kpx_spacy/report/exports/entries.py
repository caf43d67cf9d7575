"""A glossary's entries: each row with its forms, its counts, its note and an example."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.search.concordance import context_bounds
from kpx_spacy.corpus.search.query import escaped
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.report.decisions import Verdict
from kpx_spacy.report.exports.chosen import Chosen
from kpx_spacy.text.spelling import lowered

_COLUMNS = ["list", "phrase", "forms", "frequency", "documents", "note", "example", "source"]
# The example is from the sentence that comes nearest to this length.
_EXAMPLE_TOKENS = 20
_CONTEXT_CHARACTERS = 150


def glossary_entries(chosen: Chosen) -> pd.DataFrame:
    """`source` is the example's document."""
    entries = [
        entry
        for name, table in chosen.tables.items()
        if len(table)
        for entry in _listed(chosen.results, name, table)
    ]
    entries += [_searched(chosen.results, verdict) for verdict in chosen.unlisted]
    return pd.DataFrame(entries, columns=_COLUMNS).astype(object).fillna("")


def _listed(results: Results, name: str, table: pd.DataFrame) -> list[dict[str, Any]]:
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    examples: list[pd.DataFrame] = []
    for shard in results.corpus:
        found = results.occurrences(name, shard.number)
        if len(found := found[found["rank"].isin(table["rank"])]):
            texts = shard.texts(*found[["start", "end"]].to_numpy(np.int64).T)
            for rank, text in zip(found["rank"].tolist(), texts, strict=True):
                spellings[rank][text] += 1
            examples = [_fittest(pd.concat([*examples, _examples(results, shard, found)]))]
    best = examples[0].set_index("rank").to_dict("index") if examples else {}
    return [
        {"forms": _forms(spellings[row["rank"]])} | row | best.get(row["rank"], {}) | {"list": name}
        for row in table.to_dict("records")
    ]


def _examples(results: Results, shard: Shard, found: pd.DataFrame) -> pd.DataFrame:
    lengths = np.diff(shard.sentence_bounds)[shard.sentence[found["start"]]]
    found = _fittest(found.assign(misfit=np.abs(lengths - _EXAMPLE_TOKENS)))
    start, end = found[["start", "end"]].to_numpy(np.int64).T
    first, last = (shard.sentence_bounds[shard.sentence[start] + step] for step in (0, 1))
    left, right = context_bounds(shard, start, end, _CONTEXT_CHARACTERS)
    texts = shard.texts(np.maximum(left, first), np.minimum(right, last))
    return found.assign(
        example=list(map(_with_cuts, texts, left > first, right < last, strict=True)),
        source=results.corpus.catalogue(shard.number)["id"][shard.document[start]].to_numpy(),
    )


def _fittest(examples: pd.DataFrame) -> pd.DataFrame:
    return examples.sort_values("misfit", kind="stable").drop_duplicates("rank")


def _with_cuts(text: str, is_cut_before: bool, is_cut_after: bool) -> str:
    return f"{'… ' if is_cut_before else ''}{text}{' …' if is_cut_after else ''}"


def _searched(results: Results, verdict: Verdict) -> dict[str, Any]:
    lines = results.kwic(escaped(verdict.phrase), width=_CONTEXT_CHARACTERS // 2)
    entry = verdict._asdict() | {"forms": _forms(Counter(lines["match"]))}
    entry |= {"frequency": len(lines), "documents": lines["document"].nunique()}
    for line in lines.head(1).itertuples():
        entry["example"] = " ".join(filter(None, [line.left, line.match, line.right]))
        entry["source"] = line.document
    return entry


def _forms(spellings: Counter[str]) -> str:
    """The commonest first, without those that differ from an earlier one only in case."""
    forms: dict[str, str] = {}
    for text, _ in spellings.most_common():
        forms.setdefault(lowered(text), text)
    return " | ".join(forms.values())
