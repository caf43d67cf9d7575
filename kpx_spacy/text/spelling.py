"""Spellings that read the same."""

import re
import unicodedata

from kpx_spacy.text.languages import language_data

HYPHENS = ("-", "\u2010", "\u2011")
# Between two words, with no space, they make one: "real-time", "Bose–Einstein", "TCP/IP".
JOINERS = (*HYPHENS, "–", "/")
# Word processors curl apostrophes, and layout programs join letters and leave invisible marks.
TYPESET_MARKS = {"’": "'", "´": "'", "ʼ": "'", "\u2010": "-", "\u2011": "-"}
_LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
_INVISIBLE = dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
_TYPOGRAPHY = str.maketrans(TYPESET_MARKS | _LIGATURES | _INVISIBLE)
_ADDRESS = re.compile(
    r"://|^www\.|^@\w|\w@[\w-]+\.\w|\w\.[a-z]{2,3}/\w|^[a-z.]+\.(com|org|gov|edu|co\.uk)$"
)
# A web address or a handle in running text, without the punctuation after it.
WRITTEN_ADDRESS = re.compile(
    r"""(?i:https?://|(?<![a-z])www\.)[^\s<>"()\[\]…\u2e80-\uffef]*[a-zA-Z\d/]"""
    r"|(?<![a-zA-Z\d])@(?a:\w[\w.@-]*\w)(?![^\W\u2e80-\uffef])"
)


def is_address(form: str) -> bool:
    """A web or mail address, or a handle."""
    return not form.isalpha() and bool(_ADDRESS.search(form))


def has_letter(form: str) -> bool:
    return any(map(str.isalpha, form))


def normalised(text: str) -> str:
    """One spelling for all that read the same. Letter case stays."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY)) or text


def as_typed(text: str) -> str:
    """spaCy's rules split "geht’s" otherwise than "geht's". The length stays the same."""
    for typeset, typed in TYPESET_MARKS.items():
        text = text.replace(typeset, typed)
    return text


def lowered(text: str, lang: str = "xx") -> str:
    """Normalised and in the language's lower case. ß stays ß."""
    if text.isascii() and "I" not in text:
        return text.lower()
    text = normalised(text)
    if "I" in text and language_data(lang).has_dotless_i:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()  # Python would leave a second dot on the i.


def folded(text: str, lang: str = "xx") -> str:
    """Normalised and without case, as frequency lists spell words. ß becomes ss."""
    return lowered(text, lang).casefold()


def without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
