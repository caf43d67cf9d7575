"""Making a span group's scores count in spaCy's commands, which look for them under other names."""

import warnings
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example

# The only group that `spacy benchmark accuracy` prints, unless it is told another.
_PRINTED_KEY = "sc"


def warn_without_gold(examples: Sequence[Example], name: str, spans_key: str) -> None:
    keys = {key for example in examples for key in example.reference.spans}
    if examples and spans_key not in keys:
        warnings.warn(
            f"{name!r} has no F-score, since no gold Doc has doc.spans[{spans_key!r}]. "
            + (f"Set its spans_key to one of: {', '.join(sorted(keys))}." if keys else "")
            + ("" if keys else "They have no span groups at all: gold_preproc drops them."),
            stacklevel=2,
        )


def also_as_printed(nlp: Language, scores: dict[str, Any], spans_key: str) -> dict[str, Any]:
    """The scores, also under spaCy's default key if theirs is the only group that has any."""
    if _scored_keys(nlp) - {spans_key}:
        return scores
    return scores | {
        f"spans_{_PRINTED_KEY}_{measure}": scores[f"spans_{spans_key}_{measure}"]
        for measure in "prf"
        if f"spans_{spans_key}_{measure}" in scores
    }


def weigh_own_scores(nlp: Language, name: str, spans_key: str) -> None:
    """Move the training weights of a factory's default group to the group that is trained.

    Otherwise the score stays 0, and `spacy train` keeps the last model in place of the best.
    """
    weights = nlp.config["training"]["score_weights"]
    if any(score.startswith(f"spans_{spans_key}_") for score in weights):
        return
    for score, weight in (nlp.get_pipe_meta(name).default_score_weights or {}).items():
        _, default_key, measure = score.split("_", 2)
        if default_key in _scored_keys(nlp):
            weights[f"spans_{spans_key}_{measure}"] = weight
        else:
            weights[f"spans_{spans_key}_{measure}"], weights[score] = weights[score], None


def _scored_keys(nlp: Language) -> set[str]:
    """The span groups that the pipeline's components score, ours or spaCy's."""
    configs = map(nlp.get_pipe_config, nlp.pipe_names)
    return {
        config["spans_key"]
        for config in configs
        if config.get("scorer") and config.get("spans_key")
    }
