"""What a language's spelling hides or gives away."""

import unicodedata

LANGUAGES_THAT_CAPITALISE_NOUNS = frozenset({"de", "lb"})
LANGUAGES_WITHOUT_SPACES = frozenset({"bo", "ja", "th", "zh"})
# Word processors curl apostrophes, and layout programs join letters and leave invisible marks.
TYPESET_MARKS = {"’": "'", "\u2010": "-", "\u2011": "-"}
_LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
_INVISIBLE = dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
_TYPOGRAPHY = str.maketrans(TYPESET_MARKS | _LIGATURES | _INVISIBLE)


def has_letter(form: str) -> bool:
    return any(map(str.isalpha, form))


def normalised(text: str) -> str:
    """One spelling for all that read the same. Letter case stays."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY)) or text


def lowered(text: str) -> str:
    """The same in lower case. ß stays ß."""
    return normalised(text).lower()


def folded(text: str) -> str:
    """Normalised and without case, as frequency lists spell words. ß becomes ss."""
    return normalised(text).casefold()
