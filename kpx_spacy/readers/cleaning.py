"""What is done to every text, whichever file or call it came from."""

import itertools
from collections import Counter
from dataclasses import replace

from kpx_spacy.readers.asides import remove_asides
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.text.documents import Document

_FULL_LINE = 60  # no common editor wraps lines shorter than this
_SENTENCE_ENDS = tuple('.!?:"”“’»«)')


def cleaned(document: Document, log: ReadingLog) -> Document:
    if not isinstance(document.content, str):
        return document
    text = document.content.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
    text, n_asides = remove_asides(text)
    log.left_out += Counter({"transcript asides": n_asides})
    return replace(document, content=set_off_headings(text).strip())


def set_off_headings(text: str) -> str:
    """Put a blank line after each heading that stands directly above its paragraph."""
    lines = text.split("\n")
    marked = []
    after_sentence = True
    for line, following in itertools.pairwise(lines):
        words = line.strip()
        is_heading = after_sentence and _is_heading(words, following.strip())
        marked.append(line + "\n" if is_heading else line)
        after_sentence = is_heading or not words or words.endswith(_SENTENCE_ENDS)
    return "\n".join([*marked, lines[-1]])


def _is_heading(line: str, following: str) -> bool:
    """Wrapping breaks a line only when the next word does not fit, so it cannot explain this."""
    if len(following) < _FULL_LINE or not line[-1:].isalnum() or line[0].islower():
        return False
    next_word = following.split(maxsplit=1)[0]
    return next_word.lstrip("\"'“„‘«»")[:1].isupper() and (
        len(line) + len(next_word) < 0.75 * len(following)
    )
