"""Is the changed word of an idiom's variant its most surprising one? See docs/quality.md.

python -m benchmarks.idiom_variants benchmarks/variant_sentences/test.tsv
"""

import argparse
import re
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Span, Token

from kpx_spacy import span_slots
from kpx_spacy.text.general_language import general_probabilities

_MARKS = re.compile(r"[\[\]*]")


def read_variant(nlp: Language, marked: str) -> tuple[Span, Token]:
    """From a sentence such as "She [spilled the *tea]." to the variant and its changed word."""
    doc = nlp(_MARKS.sub("", marked))
    start, changed, end = (len(_MARKS.sub("", marked[: marked.index(mark)])) for mark in "[*]")
    [token] = (token for token in doc if token.idx == changed)
    span = doc.char_span(start, end)
    assert span is not None, marked
    return span, token


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()
    nlp, lines = spacy.blank("en"), args.data.read_text(encoding="utf-8").splitlines()
    hits = dict.fromkeys(["surprise", "rise", "rarity"], 0)
    for line in lines:
        span, changed = read_variant(nlp, line.split("\t")[0])
        table = span_slots(span, model=args.model)
        table["rarity"] = -general_probabilities(table["word"].tolist(), "en")
        for column in hits:
            hits[column] += table[column].idxmax() == changed.i
        if (other := table["surprise"].idxmax()) != changed.i:
            print(f"Missed in {span.text!r}: {table['word'][other]} for {changed.text}")
    for column, n_hits in hits.items():
        print(f"The changed word has the highest {column} in {n_hits} of {len(lines)}")


if __name__ == "__main__":
    main()
