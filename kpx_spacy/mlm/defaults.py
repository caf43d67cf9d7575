"""The model that serves a language when the user names none."""

_BY_LANGUAGE = {
    "en": "distilbert/distilroberta-base",
    "de": "google-bert/bert-base-german-cased",
}
_MULTILINGUAL = "distilbert/distilbert-base-multilingual-cased"
_ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def default_model(lang: str) -> str:
    """The hub name of the default masked model for an ISO 639 code."""
    return _BY_LANGUAGE.get(lang, _MULTILINGUAL)


def default_encoder(lang: str) -> str:
    """The same for a sentence encoder, whose vectors say what phrases mean."""
    return _ENGLISH_ENCODER if lang == "en" else _MULTILINGUAL_ENCODER
