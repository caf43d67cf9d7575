"""What a language's spelling hides or gives away."""

LANGUAGES_THAT_CAPITALISE_NOUNS = frozenset({"de", "lb"})
LANGUAGES_WITHOUT_SPACES = frozenset({"bo", "ja", "th", "zh"})


def has_letter(form: str) -> bool:
    return any(map(str.isalpha, form))
