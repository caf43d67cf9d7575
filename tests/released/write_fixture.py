"""Stores what a user would, with the values that it should open with, as one archive.

`python -m tests.released.write_fixture NAME` runs in the checkout of a release. Commit 4e73650
wrote version-1.tar.xz.
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from kpx_spacy import Document, Results, rank_corpus

TEXTS = [
    "They need to blow off some steam. We cut the red tape, and more red tape came.",
    "He got cold feet at the same time.\n\nThe well-known boat can't sail on behalf of Alice.",
]
_GOODS = ["rain", "steam", "boats", "words", "people", "time", "tape", "sails"]
CORPUS = [
    Document(
        f"report {number}",
        f"The red tape held up {one}. We chose between {one} and {other} in Port Royal. "
        f"DON'T get cold feet about {other}. Its well-known {one} came at the same time. Page one.",
        {"port": "north" if number < 6 else "south"},
    )
    for number, (one, other) in enumerate(zip(_GOODS, _GOODS[3:] + _GOODS[:3], strict=True))
]
SETTINGS = {"lang": "en", "model": "model", "precision": "fp32", "where": "port=north"}


def doc_values(doc):
    def located(span):
        return [span.start_char, span.end_char, span.label_]

    return {
        "phraseness": [[*located(span), score] for span, score in doc._.phraseness],
        "keyness": [[*located(span), score] for span, score in doc._.keyness],
        "pieces": [token._.phraseness_pieces for token in doc],
        "chunks": [[*located(span), span._.chunks_confidence] for span in doc.spans["chunks"]],
        "keyphrases": [
            [phrase.text, [located(span) for span in phrase.spans], phrase.score]
            for phrase in doc._.keyphrases
        ],
        **{
            key: [[*located(span), score] for span, score in doc._.get(f"{key}_confidence")]
            for key in ("Span", "Bio", "Attention")
        },
    }


def store_values(folder):
    results = Results(folder)
    tables = results.tables()
    lines = {
        f"{name} {row.rank}": results.kwic(row.phrase, list_name=name, rank=row.rank)
        for name, table in tables.items()
        for row in table.head(5).itertuples()
    }
    others = {"search": results.kwic("cold _ about"), "duplicates": results.duplicates}
    frames = tables | lines | others | {"documents": results.corpus.documents}
    return {name: json.loads(frame.to_json(orient="split")) for name, frame in frames.items()}


def _pipeline():
    from tests.tagger.examples import labelled, small, toy_texts
    from tests.tiny_models import save_tiny_model

    model, other = (save_tiny_model("roberta", *each) for each in [("model", 0), ("other", 1)])
    nlp, shared = spacy.blank("en"), {"precision": "fp32", "model": model}
    for key in ("Span", "Bio", "Attention"):
        config = {"head": small(f"kpx.{key}Head.v1"), "spans_key": key, "threshold": 0.0}
        pipe = nlp.add_pipe("phrase_tagger", key, config=shared | config)
        pipe.initialize(lambda key=key: [labelled(nlp, text, key) for text in toy_texts(8)])
    nlp.add_pipe("mlm_phraseness", config=shared | {"max_words": 3})
    nlp.add_pipe("mlm_chunker", config=shared | {"threshold": 0.0})
    nlp.add_pipe("keyphrase_ranker", config=shared)
    config = {"foreground": other, "background": model, "max_words": 2, "precision": "fp32"}
    nlp.add_pipe("mlm_keyness", config=config)
    return nlp


def main(archive):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        nlp = _pipeline()
        nlp.to_disk("pipeline")
        docs = [nlp(text) for text in TEXTS]
        DocBin(store_user_data=True, docs=docs).to_disk("docs.spacy")
        rank_corpus(CORPUS, "results", **SETTINGS)
        values = {"docs": list(map(doc_values, docs)), "store": store_values("results")}
        Path("values.json").write_text(json.dumps(values), encoding="utf-8")
        shutil.rmtree("other")
        shutil.make_archive(str(archive), "xztar")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
