"""CoNLL-U, with our marks in the MISC column, and PARSEME's cupt, which has one for idioms."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import conllu
from spacy.tokens import Doc, Token

from kpx_spacy.annotation.annotating import GENERATOR, chunks_of, idioms_of, keyphrases_of
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.tagger.idioms.labels import IDIOM

_CUPT_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE"


def write(docs: Iterable[Doc], *, as_cupt: bool = False) -> Iterator[str]:
    comments = {"global.columns": _CUPT_COLUMNS} if as_cupt else {}
    comments["generator"] = GENERATOR
    for doc in docs:
        words, marks = read_words(doc, as_tokens=True), _marks(doc)
        if not len(words):
            continue
        name = _one_line(doc.user_data["id"])
        comments["newdoc id"] = name
        for key, value in doc.user_data["meta"].items():
            comments[f"meta::{_one_line(key).replace('=', '_')}"] = _one_line(value)
        for number, sentence in enumerate(words.sentence_slices(), start=1):
            tokens = words.token[sentence].tolist()
            ids = {token: place for place, token in enumerate(tokens, start=1)}
            rows = [
                _row(doc[token], ids, space_after, marks.get(token, {}))
                for token, space_after in zip(tokens, words.space_after[sentence], strict=True)
            ]
            comments["sent_id"] = f"{re.sub('[ /]', '_', name)}-{number}"  # UD reserves the slash
            if as_cupt:
                comments["source_sent_id"] = f". . {comments['sent_id']}"
                _add_expressions(rows)
            comments["text"] = _one_line(doc[tokens[0] : tokens[-1] + 1].text)
            yield conllu.TokenList(rows, conllu.Metadata(comments)).serialize()
            comments = {}


def _marks(doc: Doc) -> dict[int, dict[str, str]]:
    marks = {}
    for span, confidence, phraseness in chunks_of(doc):
        marks.update({token.i: {"Chunk": "I"} for token in span})
        marks[span.start] = {"Chunk": "B", "ChunkConfidence": f"{confidence:.3f}"}
        if phraseness is not None:
            marks[span.start]["Phraseness"] = f"{phraseness:.6f}"
    for rank, keyphrase in enumerate(keyphrases_of(doc), start=1):
        for span in keyphrase.spans:
            for token in span:
                place = "I" if token.i > span.start else "B"
                marks.setdefault(token.i, {})["Keyphrase"] = f"{place}{rank}"
    for number, idiom in enumerate(idioms_of(doc), start=1):
        first = {
            "Citation": re.sub("[|=;]", "_", _one_line(idiom.citation)),
            "IdiomConfidence": f"{idiom.confidence:.3f}",
            "Listed": "Yes" if idiom.is_listed else "No",
        }
        for token in idiom.span._.members:
            own = marks.setdefault(token.i, {})
            for key, value in ({"Idiom": str(number)} | first).items():
                own[key] = f"{own[key]};{value}" if key in own else value
            first = {}
    return marks


def _add_expressions(rows: list[Any]) -> None:
    """They are numbered within their sentence, and the first word has the category."""
    numbers: dict[str, int] = {}
    for row in rows:
        codes = []
        for idiom in filter(None, row["misc"].get("Idiom", "").split(";")):
            category = "" if idiom in numbers else f":{IDIOM}"
            codes.append(f"{numbers.setdefault(idiom, len(numbers) + 1)}{category}")
        row["parseme:mwe"] = ";".join(codes) or "*"


def _row(token: Token, ids: dict[int, int], space_after: bool, marks: dict[str, str]) -> Any:
    # A blank line can cut a parsed sentence in two. A word whose head is cut off has none.
    head = 0 if token.head == token else ids.get(token.head.i)
    is_attached = bool(token.dep_) and head is not None
    spacing = {} if space_after else {"SpaceAfter": "No"}
    return conllu.Token(
        id=ids[token.i],
        form=_one_line(token.text),
        lemma=_one_line(token.lemma_) or None,
        upos=token.pos_ or None,
        xpos=token.tag_ or None,
        feats=_features(token),
        head=head if is_attached else None,
        deprel=("root" if head == 0 else token.dep_) if is_attached else None,
        deps=None,
        misc=marks | spacing | {"TokenRange": f"{token.idx}:{token.idx + len(token)}"},
    )


def _features(token: Token) -> str | None:
    """UD sorts them without regard to case, unlike spaCy: Number comes before NumType."""
    return "|".join(sorted(str(token.morph).split("|"), key=str.lower)) or None


def _one_line(text: str) -> str:
    return " ".join(text.split())
