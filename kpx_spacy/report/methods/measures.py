"""What each measure is called in a sentence."""

from typing import Any

# These also list the words that the corpus underuses.
WITH_UNDERUSE = {
    "llr": "log-likelihood, G²",
    "chi-squared": "Pearson's chi-squared",
    "log-ratio": "the binary log ratio of relative frequencies",
    "conservative-log-ratio": "the conservative log ratio",
    "simple-maths": "simple maths",
    "text-dispersion": "text-dispersion keyness",
}
# These rank by plain frequencies, in which repeated text counts.
BY_FREQUENCY = WITH_UNDERUSE | {
    "tf-idf": "tf-idf",
    "ngram": "Tomokiyo and Hurst's n-gram method with Katz smoothing",
    "ngram-add-delta": "Tomokiyo and Hurst's n-gram method with additive smoothing",
    "ngram-llr": "the likelihood-ratio baseline of Tomokiyo and Hurst's n-gram method",
    "count-pmi": "pointwise mutual information from counts",
    "count-npmi": "normalised pointwise mutual information from counts",
    "t-score": "t-score",
    "log-dice": "logDice",
}
_NAMES = BY_FREQUENCY | {
    "idioms": "confidence and cohesion",
    "listed-idioms": "cohesion",
    "units": "cohesion and freedom",
    "terms": "shape, spread, topicality and keyness",
    "frames": "a score built on attraction and dependence",
    "count-frames": "a score built on attraction",
}


def ranked_by(method: dict[str, Any]) -> str:
    """The measure that gave a list its order. With `--rank-by`, its own only chose the rows."""
    return method.get("rank_by") or method.get("measure", "")


def measure_name(measure: str) -> str:
    return _NAMES.get(measure, f"the measure “{measure}”")
