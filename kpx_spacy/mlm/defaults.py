"""The model that serves a language when the user names none."""

_BY_LANGUAGE = {
    "en": "distilbert/distilroberta-base",
    "de": "google-bert/bert-base-german-cased",
}
_MULTILINGUAL = "distilbert/distilbert-base-multilingual-cased"


def default_model(lang: str) -> str:
    """The hub name of the default masked model for an ISO 639 code."""
    return _BY_LANGUAGE.get(lang, _MULTILINGUAL)
