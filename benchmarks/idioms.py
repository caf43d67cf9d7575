"""How well `idiom_tagger` finds idioms. docs/quality.md has the protocols.

python -m benchmarks.idioms unseen news.jsonl --lang de --dictionary de.txt --pipeline training/de
python -m benchmarks.idioms sentences benchmarks/idiom_sentences/en.tsv --lang en
python -m benchmarks.idioms parseme dev.cupt --lang fr
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from kpx_spacy.idioms.citation import carrying_lemmas, citation_form, idiom_key
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.readers import CorpusReader
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.tagger.gaps import member_tokens, set_gaps
from kpx_spacy.tagger.idioms.finder import match_entries
from kpx_spacy.tagger.idioms.labels import IDIOM
from kpx_spacy.tagger.idioms.training_data import is_unseen
from kpx_spacy.tagger.labels.gold import read_gold
from kpx_spacy.tagger.scoring import score_members

N_ROWS = 1000
_LIST_THRESHOLD = 0.05
_MARKED = re.compile(r"\[(.*?)\]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", choices=["unseen", "sentences", "parseme"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--pipeline", help="a trained one; else the shipped head")
    parser.add_argument("--dictionary", type=Path, help="for `unseen`")
    parser.add_argument("--share", type=float, default=0.3, help="as `kpx idiom-data` was given")
    parser.add_argument("--list", type=Path, help="for `unseen`: judge this idioms.tsv instead")
    args = parser.parse_args()

    nlp = spacy.load(args.pipeline) if args.pipeline else spacy.blank(args.lang)
    tagger = nlp.get_pipe("idiom_tagger") if args.pipeline else nlp.add_pipe("idiom_tagger")
    if args.protocol == "unseen":
        tagger.cfg["threshold"] = _LIST_THRESHOLD
        docs = [nlp.make_doc(str(document.content)) for document in CorpusReader(args.data)]
        rows = read_phrase_list(args.list) if args.list else ranked(nlp.pipe(docs), args.lang)
        dictionary = Dictionary(read_phrase_list(args.dictionary), args.lang)
        report_types(rows, entries_in(docs, dictionary), args.lang, args.share)
    elif args.protocol == "sentences":
        references = marked_sentences(args.data, nlp)
        report_scores(tagged(nlp, references), references)
    else:
        predicted = tagged(nlp, parseme_sentences(args.data, nlp, ()))
        for kinds in (("VID",), ("VID", "LVC")):
            print(" and ".join(kinds), end=": ")
            report_scores(predicted, parseme_sentences(args.data, nlp, kinds))


def ranked(docs: Iterable[Doc], lang: str) -> list[str]:
    """Citation forms, by the confidence of each type's best occurrence."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    best: dict[str, float] = defaultdict(float)
    for span in (span for doc in docs for span in doc.spans["idioms"]):
        key = idiom_key(span._.citation, lang)
        forms[key][span._.citation] += 1
        best[key] = max(best[key], span._.idioms_confidence)
    return [citation_form(forms[key], lang) for key in sorted(best, key=lambda key: -best[key])]


def entries_in(docs: Iterable[Doc], dictionary: Dictionary) -> set[str]:
    return {e for doc in docs for e in match_entries(read_words(doc), dictionary).citation}


def report_types(rows: list[str], entries: set[str], lang: str, share: float) -> None:
    """A row is an entry if they have the same carrying lemmas, and at least two."""
    top = {carrying_lemmas(row, lang) for row in rows[:N_ROWS]}
    unseen = {entry for entry in entries if is_unseen(entry, lang, share)}
    for name, own in (("unseen", unseen), ("seen", entries - unseen)):
        types = {lemmas for entry in own if len(lemmas := carrying_lemmas(entry, lang)) > 1}
        n_found = len(types & top)
        print(
            f"{name} types in the first {N_ROWS} rows: {n_found} of {len(types)} "
            f"({n_found / max(len(types), 1):.0%})"
        )


def marked_sentences(path: Path, nlp: Language) -> list[Doc]:
    """Each line has a sentence with its idiom's members in brackets, a tab and the citation."""
    docs = []
    for line in path.read_text("utf-8").splitlines():
        marked, _, citation = line.partition("\t")
        doc = nlp.make_doc(_MARKED.sub(r"\1", marked))
        members = [
            token.i
            for number, part in enumerate(_MARKED.finditer(marked))
            for token in doc
            if part.start() <= token.idx + 2 * number < part.end() - 2
        ]
        docs.append(with_idioms(doc, [members] if members else [], citation))
    return docs


def parseme_sentences(path: Path, nlp: Language, kinds: tuple[str, ...]) -> list[Doc]:
    """From cupt, or JSON Lines whose `mwes` have `tokens` and a `kind`."""
    if path.suffix == ".jsonl":
        sentences = [
            (Doc(nlp.vocab, r["words"], r["spaces"]), [(e["kind"], e["tokens"]) for e in r["mwes"]])
            for r in srsly.read_jsonl(path)
        ]
    else:
        sentences = [
            (doc, [(s.label_, [t.i for t in member_tokens(s)]) for s in doc.spans["chunks"]])
            for doc in read_gold(path, vocab=nlp.vocab, gaps=True)[0]
        ]
    return [
        with_idioms(doc, [own for kind, own in found if kind.startswith(kinds) and len(own) > 1])
        for doc, found in sentences
    ]


def with_idioms(doc: Doc, idioms: list[list[int]], citation: str = "") -> Doc:
    doc.spans["idioms"] = [Span(doc, own[0], own[-1] + 1, IDIOM, kb_id=citation) for own in idioms]
    set_gaps(doc, "idioms", idioms)
    return doc


def tagged(nlp: Language, references: list[Doc]) -> list[Doc]:
    spaced = (([t.text for t in doc], [bool(t.whitespace_) for t in doc]) for doc in references)
    return list(nlp.pipe(Doc(nlp.vocab, *words) for words in spaced))


def report_scores(predicted: list[Doc], references: list[Doc]) -> None:
    examples = list(map(Example, predicted, references, strict=True))
    n_expressions = sum(len(doc.spans["idioms"]) for doc in references)
    print(f"{len(references)} sentences, {n_expressions} expressions")
    for name, value in score_members(examples, spans_key="idioms").items():
        if value is not None:
            print(f"{name.removeprefix('spans_idioms_'):>12} {value:.2f}")


if __name__ == "__main__":
    main()
