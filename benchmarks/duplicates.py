"""How many planted near-copies and glued banners are found in a real corpus, and at what cost.

python -m benchmarks.duplicates CORPUS --lang de
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import spacy

from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.writing import write_shards
from kpx_spacy.readers import CorpusReader
from kpx_spacy.text.documents import Document

BANNER = "Acme Daily News online edition"
PLANTED = 100
EDIT_RATES = (0.02, 0.05, 0.1)


def edited(text: str, rate: float, rng: random.Random) -> str:
    """With a share of the words replaced. Punctuation stays."""
    words = text.split(" ")
    return " ".join(
        f"x{rng.randrange(10**6)}" if word.isalpha() and rng.random() < rate else word
        for word in words
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lang", required=True)
    arguments, rng = parser.parse_args(), random.Random(0)

    texts = [str(document.content) for document in CorpusReader(arguments.corpus)]
    long = [number for number, text in enumerate(texts) if len(text.split()) >= 60]
    drawn = iter(rng.sample(long, PLANTED * (len(EDIT_RATES) + 1)))
    for _ in range(PLANTED):
        number = next(drawn)
        texts[number] = f"{BANNER}\n{texts[number]}"
    documents = [Document("as given", text) for text in texts]
    for rate in EDIT_RATES:
        copies = (edited(texts[next(drawn)], rate, rng) for _ in range(PLANTED))
        documents += [Document(f"{rate:.0%} of words replaced", text) for text in copies]

    with tempfile.TemporaryDirectory() as folder:
        store, nlp, start = Path(folder), spacy.blank(arguments.lang), time.process_time()
        files = write_shards(documents, nlp, store)
        tokenised = time.process_time()
        corpus = StoredCorpus(store, files, CorpusLexicon([], arguments.lang, "auto"))
        found = corpus.duplicates
        print(f"CPU seconds: tokenising {tokenised - start:.1f}, ", end="")
        print(f"duplicates {time.process_time() - tokenised:.1f}, for {corpus.n_words:,} words")
        table = corpus.documents.assign(
            documents=1, found=lambda t: t.index.isin(found.copies["document"])
        )
    print(table.groupby("id")[["documents", "found", "words", "repeated_words"]].sum())
    print(f"Glued banners: {found.summary['glued_banners']} of {PLANTED - 1} repeats")


if __name__ == "__main__":
    main()
