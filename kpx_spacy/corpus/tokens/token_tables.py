"""From blocks of text to a table of their tokens. This is the part that workers run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from spacy.attrs import IS_PUNCT, IS_SPACE
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from kpx_spacy.pipeline.sentences import ANNOTATIONS, read_words
from kpx_spacy.text.spelling import TYPESET_MARKS, as_typed
from kpx_spacy.text.words import Words

# Below this, a tokenizer of our own takes longer to build than it saves.
_LONG_TEXT = 500_000
_MOST_CACHED = 250_000
_AFTER_A_WORD = ".,"
# spaCy takes marks off a word one at a time, and searches all that is left for the next.
MAX_MARKS = 100
_UNSPACED = re.compile(rf"\S{{{2 * MAX_MARKS},}}")
_MANY_MARKS = re.compile(rf"(?:[^\W_]*+(?:[\W_]|$)){{1,{MAX_MARKS}}}")
_TYPESET = re.compile("|".join(TYPESET_MARKS))


class Block(NamedTuple):
    """A document, or a piece of a long one, with the document's number in its shard."""

    document: int
    content: str | Doc


class TokenTables:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._has_run, self._n_characters = False, 0
        self._rules: _CachedRules | None = None

    def __call__(self, groups: Sequence[Sequence[Block]]) -> pa.Table:
        """The texts of a group are tokenised as one, since many short Docs are slow."""
        nlp, lang = self._nlp, str(self._nlp.lang)
        has_affix_rules = type(nlp.tokenizer) is Tokenizer
        if has_affix_rules:
            groups = [[Block(n, _with_marks_apart(text)) for n, text in group] for group in groups]
        originals = [_joined(group) for group in groups]
        contents = [as_typed(text) if isinstance(text, str) else text for text in originals]
        texts = [content for content in contents if isinstance(content, str)]
        self._n_characters += sum(map(len, texts))
        is_plain = has_affix_rules and not nlp.pipeline and len(texts) == len(contents)
        if is_plain and self._n_characters >= _LONG_TEXT:
            if self._rules is None or self._rules.is_full:
                self._rules = _CachedRules(nlp.tokenizer)
            return _table(self._rules.pipe(texts), groups, originals, lang, annotations=())
        # A zone keeps the vocabulary from growing, but also words out of the tokenizer's cache.
        # The first call fills that with the common ones.
        with nlp.memory_zone() if self._has_run else nullcontext():
            self._has_run = True
            return _table(nlp.pipe(map(self._own, contents), batch_size=8), groups, originals, lang)

    def _own(self, content: str | Doc) -> str | Doc:
        if isinstance(content, str) or not self._nlp.pipeline:
            return content
        # A copy, in the pipeline's vocabulary: the caller's Doc stays as it is.
        return Doc(self._nlp.vocab).from_bytes(annotations_of(content))


class _CachedRules:
    """A tokenizer's rules with a larger cache, and without the word features that we never read."""

    def __init__(self, original: Tokenizer) -> None:
        getters = original.vocab.lex_attr_getters
        self._tokenizer = Tokenizer(
            Vocab(lex_attr_getters={flag: getters[flag] for flag in (IS_PUNCT, IS_SPACE)}),
            original.rules,
            original.prefix_search,
            original.suffix_search,
            original.infix_finditer,
            original.token_match,
            original.url_match,
            original.faster_heuristics,
            max_cache_size=2 * _MOST_CACHED,
        )
        self._cached: set[str] = set()
        self._special_stems = {case.rstrip(_AFTER_A_WORD) for case in original.rules or ()}

    @property
    def is_full(self) -> bool:
        return max(len(self._tokenizer.vocab), len(self._cached)) > _MOST_CACHED

    def pipe(self, texts: Sequence[str]) -> Iterator[Doc]:
        # spaCy caches nothing after a text's first special case, such as "don't". So new words
        # are read beforehand: together if they cannot be one, and else each alone.
        plain = []
        for word, count in Counter(chain.from_iterable(map(str.split, texts))).items():
            if word not in self._cached and (count > 1 or word.isalpha()):
                self._cached.add(word)
                stem = word.rstrip(_AFTER_A_WORD)
                if stem.isalpha() and stem not in self._special_stems:
                    plain.append(word)
                else:
                    self._tokenizer(word)
        self._tokenizer(" ".join(plain))
        return map(self._tokenizer, texts)


def annotations_of(doc: Doc) -> bytes:
    return doc.to_bytes(exclude=["user_data", "tensor"])


def _joined(blocks: Sequence[Block]) -> str | Doc:
    if len(blocks) == 1:
        return blocks[0].content
    return "\n\n".join(str(block.content) for block in blocks)


def _as_written(words: Words, original: str | Doc) -> np.ndarray:
    """The words with the marks that `as_typed` took from them."""
    if not isinstance(original, str):
        return words.column("text")
    texts, places = (
        words.column("text").copy(),
        [mark.start() for mark in _TYPESET.finditer(original)],
    )
    for word in np.unique(np.searchsorted(words.start_char, places, side="right") - 1).tolist():
        written = original[words.start_char[word] : words.end_char[word]]
        texts[word] = written if len(written) == len(texts[word]) else texts[word]
    return texts


def _with_marks_apart(content: str | Doc) -> str | Doc:
    """Put a space after every hundredth mark of a long run that has none."""
    places = range(0, len(content) - MAX_MARKS, MAX_MARKS)
    if not isinstance(content, str) or all(" " in content[n : n + MAX_MARKS] for n in places):
        return content
    return _UNSPACED.sub(lambda run: " ".join(filter(None, _MANY_MARKS.findall(run[0]))), content)


def _columns(
    words: Words, blocks: Sequence[Block], original: str | Doc, annotations: Iterable[str]
) -> dict[str, np.ndarray]:
    later_starts = np.cumsum([len(block.content) + 2 for block in blocks[:-1]])
    numbers = np.array([block.document for block in blocks], dtype=np.int32)
    columns = {
        "document": numbers[np.searchsorted(later_starts, words.start_char, side="right")],
        "text": _as_written(words, original),
    }
    names = ["space_after", "is_punct", "starts_sentence", *annotations]
    return columns | {name: words.column(name) for name in names}


def _table(
    docs: Iterable[Doc],
    groups: Sequence[Sequence[Block]],
    originals: Sequence[str | Doc],
    lang: str,
    annotations: Iterable[str] = ANNOTATIONS,
) -> pa.Table:
    """The columns of other than these `annotations` are left empty."""
    parts = [
        _columns(read_words(doc, lang), blocks, original, annotations)
        for doc, blocks, original in zip(docs, groups, originals, strict=True)
    ]
    columns = {}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])
        columns[name] = pa.array(values, pa.string() if values.dtype == object else None)
    empty = pa.repeat("", len(columns["text"]))
    return pa.table(columns | {name: columns.get(name, empty) for name in ANNOTATIONS})
