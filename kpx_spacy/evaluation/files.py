"""Scoring a result file against a gold file."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.evaluation.document_files import (
    holds_documents,
    pair_up,
    read_gold,
    read_predictions,
)
from kpx_spacy.evaluation.documents import DocumentScores, evaluate_documents
from kpx_spacy.evaluation.matching import MATCHES
from kpx_spacy.evaluation.ranked import RankingScores, evaluate_ranking
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.store.tsv import read_tsv
from kpx_spacy.text.documents import Document

_MIN_CHARACTERS_TO_DETECT = 200


def evaluate_files(
    result: Path | str,
    gold: Path | str,
    *,
    ks: Iterable[int] | None = None,
    match: str | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    gold_column: str = "keyphrases",
) -> RankingScores | DocumentScores:
    """Score one of our `.tsv` lists, or the keyphrases of annotated documents.

    Lists are matched exactly and documents by stems, unless `match` says otherwise. Stemming
    detects the language unless `lang` names it.
    """
    has_documents = holds_documents(result)
    match = match or ("stemmed" if has_documents else "exact")
    check_choice("kind of match", match, MATCHES)

    def settings(phrases: Iterable[str]) -> dict[str, Any]:
        code = None if match == "exact" else (lang or _detect_language(phrases)).lower()
        return {"match": match, "lang": code, **({"ks": ks} if ks else {})}

    if has_documents:
        rankings, golds = pair_up(read_predictions(result), read_gold(gold, gold_column, encoding))
        return evaluate_documents(rankings, golds, **settings(chain(*golds, *rankings)))
    ranking, wanted = _read_ranking(result), read_phrase_list(gold, encoding=encoding)
    return evaluate_ranking(ranking, wanted, **settings([*wanted, *ranking]))


def _read_ranking(path: Path | str) -> list[str]:
    try:
        return read_tsv(path)["phrase"].tolist()
    except KeyError, ValueError:
        raise KpxError(
            f"{path} is not a tab-separated table in UTF-8 with a column 'phrase'. Give a list "
            "that `kpx rank` wrote, such as keyphrases.tsv, or the JSON Lines of `kpx annotate`, "
            "and then the gold file."
        ) from None


def _detect_language(phrases: Iterable[str]) -> str:
    from kpx_spacy.pipeline.language import load_language

    text = "\n".join(phrases)
    if len(text) < _MIN_CHARACTERS_TO_DETECT:
        raise KpxError("The lists are too short to tell which language to stem. Give --lang.")
    nlp, _ = load_language(None, None, [Document("phrases", text)])
    return str(nlp.lang)
