"""Running several keyphrase methods on the same gold documents."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from kpx_spacy.annotation.annotating import annotate_documents
from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.evaluation.comparison import Comparison
from kpx_spacy.evaluation.document_files import read_gold_documents
from kpx_spacy.evaluation.documents import DEFAULT_CUTS
from kpx_spacy.evaluation.matching import Matcher
from kpx_spacy.evaluation.systems import Named, named_systems, ranker_for, whole_system
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.readers.any_corpus import numbered
from kpx_spacy.text.documents import Document

log = logging.getLogger(__name__)

# Some phrases are lost as repeats once they are stemmed.
_SPARE_PHRASES = 5
_WARM_UP_CHARACTERS = 1000


def compare_methods(
    gold: str | Path | Iterable[tuple[str | Document, Iterable[str]]],
    methods: Iterable[str | Path] | Mapping[str, Named] | None = None,
    *,
    ks: Iterable[int] | None = None,
    match: str = "stemmed",
    limit: int | None = None,
    cpu_time: bool = False,
    collection: str | Path | None = None,
    citations: str | Path | None = None,
    graph: str | Path | None = None,
    lang: str | None = None,
    pipeline: str | Language | None = None,
    text_column: str | None = None,
    gold_column: str = "keyphrases",
    encoding: str | None = None,
    model: str | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> Comparison:
    """Score and time keyphrase methods on a gold file, or on pairs of a text and its phrases.

    `methods` has names of our methods and folders of trained pipelines. A dict names their rows,
    and may also hold pipelines and functions from texts to phrases. The first is the baseline.
    """
    cuts = sorted(set(ks or DEFAULT_CUTS))
    check_range("A cut k", cuts[0], 1)
    if limit is not None:
        check_range("limit", limit, 1)
    paths = {"collection": collection, "citations": citations, "graph": graph}
    systems = named_systems(methods, paths)
    if isinstance(gold, str | Path):
        gold = read_gold_documents(gold, text_column, gold_column, encoding)
    texts, golds = _checked(list(gold)[:limit])
    nlp, stream = load_language(lang, pipeline, numbered(texts))
    documents, lang = list(stream), str(nlp.lang)
    matcher, clock = Matcher(match, lang), time.process_time if cpu_time else time.perf_counter

    engine = {"device": device, "precision": precision}
    settings = engine | {"model": model, "top_n": cuts[-1] + _SPARE_PHRASES}
    rankers = {
        name: ranker_for(system, lang, paths, settings)
        for name, system in systems.items()
        if isinstance(system, str)
    }
    if not nlp.pipeline:
        nlp.max_length = sys.maxsize
    # Our methods share the tags, but each is timed as if it had made them.
    start = clock()
    docs = list(annotate_documents(documents, nlp)) if rankers else []
    tagging = clock() - start

    # What loads on first use is no part of a method's speed.
    first = documents[0]
    opening = [Document(first.id, str(first.content)[:_WARM_UP_CHARACTERS], first.meta)]
    hits, seconds = {}, {}
    for number, (name, system) in enumerate(systems.items(), 1):
        log.info("Running %s (%d of %d).", name, number, len(systems))
        if isinstance(system, str):
            rankers[name](list(annotate_documents(opening, nlp)))
            rankings, seconds[name] = _timed(rankers[name], docs, clock)
            seconds[name] += tagging
        else:
            run = whole_system(name, system, lang, engine)
            run(opening)
            rankings, seconds[name] = _timed(run, documents, clock)
        if len(rankings) != len(golds):
            raise KpxError(f"{name} must give one list of phrases for each text.")
        hits[name] = list(map(matcher.hits, rankings, golds, strict=True))
    return Comparison.of(hits, seconds, cuts)


def _checked(
    pairs: Sequence[tuple[str | Document, Iterable[str]]],
) -> tuple[list[str | Document], list[list[str]]]:
    if any(isinstance(pair, str) or isinstance(pair[1], str) for pair in pairs):
        raise KpxError("Give a gold file, or pairs of a text and a list of its phrases.")
    golds = [list(phrases) for _, phrases in pairs]
    if not any(phrase.strip() for phrases in golds for phrase in phrases):
        raise KpxError("No document has gold phrases.")
    return [text for text, _ in pairs], golds


def _timed[Input, Output](
    run: Callable[[Input], Output], given: Input, clock: Callable[[], float]
) -> tuple[Output, float]:
    start = clock()
    result = run(given)
    # A coarse clock may not have moved.
    return result, max(clock() - start, 1e-6)
