"""Each component through `nlp` and `nlp.pipe`, on small and large inputs."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import spacy

from benchmarks.baselines import PlainSpeed, timed
from benchmarks.engine_clock import engine_clock
from benchmarks.samples import first_words, read_texts, sample_sentences, split_sentences, written
from benchmarks.table import Row
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.devices import choose_device

SENTENCES = {
    "en": "The city council needs to blow off some steam.",
    "de": "Der Stadtrat hat ein neues Projekt.",
}
_BASELINE_SAMPLE = 120
# roberta-base has the vocabulary of the default model, so it can stand in for a finetuned one.
_CONFIGS = {"mlm_keyness": {"foreground": "FacebookAI/roberta-base"}}
FINDS_PHRASES = ("mlm_phraseness", "mlm_chunker", "phrase_tagger")


@cache
def plain_speed(lang: str, corpus: Path | None) -> PlainSpeed:
    sample = sample_sentences(read_texts(corpus)[:20], lang, _BASELINE_SAMPLE)
    return PlainSpeed(default_model(lang), choose_device(), sample)


def plain_seconds(texts: Sequence[str], lang: str = "en", corpus: Path | None = None) -> float:
    return plain_speed(lang, corpus).seconds(split_sentences(texts, lang))


def rows(german: Path | None) -> Iterator[Row]:
    texts = read_texts()
    article, paper = [first_words(texts, 500)], [first_words(texts[1:], 10_000)]
    short = [written(s) for s in split_sentences(texts[3:], "en") if 4 < len(s.words) < 16]
    for name in ("mlm_phraseness", "mlm_keyness"):
        yield time_pipe(name, "500 words", article)
        yield time_pipe(name, "30 short texts", short[:30])
    for name in ("mlm_chunker", "phrase_tagger", "keyphrase_ranker"):
        yield time_pipe(name, "500 words", article)
        yield time_pipe(name, "10,000 words", paper)
        yield time_pipe(name, "1,000 short texts", short[:1000])
    if german:
        news = read_texts(german)
        for name, n_words in (("mlm_chunker", 500), ("keyphrase_ranker", 10_000)):
            text = first_words(news, n_words)
            yield time_pipe(name, f"{n_words:,} words, German", [text], "de", german)


def time_pipe(
    name: str, size: str, texts: list[str], lang: str = "en", corpus: Path | None = None
) -> Row:
    """One text goes through `nlp(text)`, and many through `nlp.pipe`."""
    nlp = spacy.blank(lang)
    nlp.add_pipe(name, config=_CONFIGS.get(name, {}))
    nlp(SENTENCES[lang])
    with engine_clock() as work:
        _, seconds = timed(lambda: nlp(texts[0]) if len(texts) == 1 else list(nlp.pipe(texts)))
    peer = ("plain", plain_seconds(texts, lang, corpus)) if name in FINDS_PHRASES else ("", None)
    return Row(f"`{name}`", size, seconds, *peer, work.seconds)
