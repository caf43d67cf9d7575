"""Scoring a result file against a gold file."""

from collections.abc import Iterable
from pathlib import Path

from kpx_spacy.corpus.documents import Document
from kpx_spacy.corpus.readers.phrase_lists import read_phrase_list
from kpx_spacy.corpus.tsv import read_tsv
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.evaluation.matching import MATCHES
from kpx_spacy.evaluation.ranked import DEFAULT_CUTS, RankingScores, evaluate_ranking

_MIN_CHARACTERS_TO_DETECT = 200


def evaluate_files(
    result: Path | str,
    gold: Path | str,
    *,
    ks: Iterable[int] = DEFAULT_CUTS,
    match: str = "exact",
    lang: str | None = None,
    encoding: str | None = None,
) -> RankingScores:
    """Score one of our `.tsv` lists. Stemming detects the language unless `lang` names it."""
    check_choice("kind of match", match, MATCHES)
    ranking, wanted = _read_ranking(result), read_phrase_list(gold, encoding=encoding)
    if match != "exact":
        lang = lang.lower() if lang else _detect_language([*wanted, *ranking])
    return evaluate_ranking(ranking, wanted, ks=ks, match=match, lang=lang)


def _read_ranking(path: Path | str) -> list[str]:
    try:
        return read_tsv(path)["phrase"].tolist()
    except (KeyError, ValueError, IsADirectoryError):
        raise KpxError(
            f"{path} is not a tab-separated table in UTF-8 with a column 'phrase'. Give a list "
            "that `kpx rank` wrote, such as keyphrases.tsv, and then the gold list."
        ) from None


def _detect_language(phrases: list[str]) -> str:
    from kpx_spacy.corpus.language import load_language

    text = "\n".join(phrases)
    if len(text) < _MIN_CHARACTERS_TO_DETECT:
        raise KpxError("The lists are too short to tell which language to stem. Give --lang.")
    nlp, _ = load_language(None, None, [Document("phrases", text)])
    return str(nlp.lang)
