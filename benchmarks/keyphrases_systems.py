"""Our methods and their peers, each as a function from texts to ranked phrases."""

from collections.abc import Callable

import spacy
from spacy.language import Language

from kpx_spacy.mlm.defaults import default_encoder

System = Callable[[list[str]], list[list[str]]]

TAGGER = "en_core_web_sm"
TOP_N = 20  # Some are lost as repeats once they are stemmed.


def pipeline(tagger: str | None, *, whole: bool = False) -> Language:
    """Candidates need only tags, so the rest of a trained pipeline is left out unless `whole`."""
    if tagger is None:
        return spacy.blank("en")
    return spacy.load(tagger, exclude=[] if whole else ["parser", "ner", "lemmatizer"])


def ours(nlp: Language, **settings) -> System:
    nlp.add_pipe("keyphrase_ranker", config={"top_n": TOP_N} | settings)
    return lambda texts: [[phrase.text for phrase in doc._.keyphrases] for doc in nlp.pipe(texts)]


def yake() -> System:
    from yake import KeywordExtractor

    extractor = KeywordExtractor(lan="en", n=3, top=TOP_N)
    return lambda texts: [[phrase for phrase, _ in extractor.extract_keywords(t)] for t in texts]


def keybert() -> System:
    from keybert import KeyBERT

    model = KeyBERT(default_encoder("en"))

    def extract(text: str) -> list[str]:
        found = model.extract_keywords(text, keyphrase_ngram_range=(1, 3), top_n=TOP_N)
        return [phrase for phrase, _ in found]

    return lambda texts: list(map(extract, texts))


def pytextrank() -> System:
    import pytextrank  # noqa: F401

    nlp = pipeline(TAGGER, whole=True)
    nlp.add_pipe("textrank")
    return lambda texts: [[p.text for p in doc._.phrases[:TOP_N]] for doc in nlp.pipe(texts)]


PEERS = {"yake": yake, "keybert": keybert, "pytextrank": pytextrank}
