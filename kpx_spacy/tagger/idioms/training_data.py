"""Training Docs from a dictionary and a corpus."""

import logging
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.idioms.citation import carrying_lemmas
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.idioms.grammar import Role
from kpx_spacy.idioms.sampling import Labelled, idioms_in, sample_sentences
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.readers.any_corpus import CorpusSource, read_documents
from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.readers.source import ReadingOptions
from kpx_spacy.tagger.gaps import set_gaps
from kpx_spacy.tagger.idioms.labels import IDIOM, roles_key
from kpx_spacy.text.words import Sentence

log = logging.getLogger(__name__)

_SPANS_KEY = "idioms"
# Sentences that somebody chose are surer than a corpus's matches, so training sees them more often.
_COPIES_OF_CHOSEN = 3


class IdiomData(NamedTuple):
    docs: list[Doc]
    entries: list[list[str]]  # those that each Doc holds, in their literal sense too
    left_out: Counter[str]
    lang: str

    def is_held_out(self, share: float) -> list[bool]:
        """Whole idioms are held out, with every Doc that holds one. So is a share of the rest."""
        return [
            any(is_unseen(entry, self.lang, share) for entry in own)
            if own
            else _in_share(doc.text, share)
            for doc, own in zip(self.docs, self.entries, strict=True)
        ]


def is_unseen(entry: str, lang: str, share: float) -> bool:
    """Whether an entry is in the share that is held out. Its variants go with it."""
    return _in_share(" ".join(sorted(carrying_lemmas(entry, lang))), share)


def _in_share(text: str, share: float) -> bool:
    return zlib.crc32(text.encode()) % 100 < round(100 * share)


def idiom_data(
    corpus: CorpusSource,
    dictionary: Path,
    *,
    examples: Path | None = None,
    literal: Path | None = None,
    per_entry: int = 4,
    plain: float = 0.3,
    lang: str | None = None,
    options: ReadingOptions | None = None,
) -> IdiomData:
    """A Doc for each chosen sentence. `examples` and `literal` are files of one sentence a line."""
    check_range("--per-entry", per_entry, 1)
    if not 0 <= plain < math.inf:
        raise KpxError(f"--plain is a number of sentences for each with an idiom, not {plain}.")
    entries, notes = read_phrase_list(dictionary), list[str]()
    documents = read_documents(corpus, options or ReadingOptions(), notes)
    nlp, documents = load_language(lang, None, documents)
    matcher = Dictionary(entries, str(nlp.lang))
    chosen, left_out = chosen_sentences(examples, literal, matcher, nlp)
    contents = (document.content for document in documents)
    docs = (nlp.tokenizer(text) if isinstance(text, str) else text for text in contents)
    sentences = chain.from_iterable(read_words(doc, nlp.lang).sentences() for doc in docs)
    sample = sample_sentences(sentences, matcher, per_entry, plain)
    for note in notes:
        log.info("%s", note)
    return as_data([*sample, *chosen * _COPIES_OF_CHOSEN], matcher, nlp, left_out)


def chosen_sentences(
    examples: Path | None, literal: Path | None, dictionary: Dictionary, nlp: Language
) -> tuple[list[Labelled], Counter[str]]:
    marked = [Labelled(*line, idioms_in(line.words, dictionary)) for line in _lines(examples, nlp)]
    chosen = [sentence for sentence in marked if sentence.matches]
    left_out = Counter({"examples that hold no entry": len(marked) - len(chosen)})
    return chosen + [Labelled(*line, []) for line in _lines(literal, nlp)], left_out


def as_data(
    sentences: Sequence[Labelled], dictionary: Dictionary, nlp: Language, left_out: Counter[str]
) -> IdiomData:
    held = [[match.entry for match in dictionary.match(own.words)] for own in sentences]
    return IdiomData([_doc(own, nlp) for own in sentences], held, left_out, str(nlp.lang))


def _lines(path: Path | None, nlp: Language) -> Iterator[Sentence]:
    if path is None:
        return
    with single_file(path, "give one text file with a sentence a line") as source:
        for _, line in source.decoded_lines():
            words = read_words(nlp.make_doc(line.strip()))
            if len(words):
                yield Sentence(words.words, words.space_after.tolist())


def _doc(sentence: Labelled, nlp: Language) -> Doc:
    words, spaces, matches = sentence
    starts: Iterable = (place == 0 for place in range(len(words)))
    doc = Doc(nlp.vocab, list(words), [*spaces[:-1], False], sent_starts=list(starts))
    doc.spans[_SPANS_KEY] = [
        Span(doc, match.members[0], match.members[-1] + 1, IDIOM, kb_id=match.entry)
        for match in matches
    ]
    set_gaps(doc, _SPANS_KEY, [match.members for match in matches])
    doc.spans[roles_key(_SPANS_KEY)] = [
        Span(doc, place, place + 1, role.name)
        for match in matches
        for place, role in zip(match.members, match.roles, strict=True)
        if role != Role.FIXED
    ]
    return doc
