"""A corpus whose text would run as markup, script or formula if anything let it."""

from kpx_spacy import Document
from tests.corpus.texts import varied

MARKUP = "R&D <b>costs</b> </script> <!-- <img src=//x.invalid/a onerror=document.title=1>"
FORMULAS = ["=SUM(A1) total", "+1 vote", "-x flag", "@home page", '"so" called', "1/2 3/4"]
HEBREW = "שלום עולם"


def documents():
    frames = [f"between {word} and" for word in ("cats", "old dogs", "boats", "days", "trees")]
    texts = [
        *varied("😀 red tape", times=9),
        *varied("Red\ntape", "state-of-the-art boat", MARKUP, *FORMULAS, times=4, seed=1),
        *varied(*frames, times=1, seed=2),
        "We keep a state - of - the - art boat.",
        *(f"{word} אמר להם {HEBREW} בבוקר." for word in ("הוא", "דוד", "המורה", "הילד")),
    ]
    joined = [" ".join(texts[start::4]) for start in range(4)]
    return [
        Document(f"<i>{number}</i>", text, {"source": "</script>"})
        for number, text in enumerate([*joined, joined[0]])
    ]
