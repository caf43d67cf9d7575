"""A frequency list in the corpus's own tokens: its "don't" counts for "do" and "n't"."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import batched, chain, product
from math import nan
from typing import NamedTuple, cast

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.token_tables import Block, TokenTables
from kpx_spacy.errors import KpxError
from kpx_spacy.readers.frequency_lists import FrequencyList
from kpx_spacy.text.spelling import lowered

_WORDS_AT_ONCE = 20_000
# No phrase has more, and a word's stretches grow with the square of its tokens.
_MOST_TOKENS = 30
_CLITIC = re.compile(r"\w+'\w+")  # n't, which does not begin at its apostrophe


class _Split(NamedTuple):
    tokens: list[str]
    n_words: int


def tokenised_like(
    corpus: StoredCorpus, entries: FrequencyList, nlp: Language, *, has_own_tokens: bool
) -> FrequencyList:
    """`has_own_tokens`: the corpus came in tokens, which need not be those of `nlp`."""
    forms = {lowered(form) for shard in corpus for form in shard.forms}
    keeps_compounds = has_own_tokens and any("-" in form[1:-1] for form in forms)

    def stays_whole(word: str, split: _Split) -> bool:
        if keeps_compounds and "-" in word[1:-1]:
            return True
        # Without their context, the tokenizer cuts "mr.", "'ve" and "l'".
        return lowered(word) in forms and (has_own_tokens or split.n_words == 1)

    words = dict.fromkeys(chain.from_iterable(map(str.split, entries.counts)))
    splits = {w: split for w, split in _splits(words, nlp) if not stays_whole(w, split)}
    counts: defaultdict[str, float] = defaultdict(int)
    ranges, compounds, total = {}, set(), entries.total
    for entry, count in entries.counts.items():
        if entry in splits:
            total += int(count) * (splits[entry].n_words - 1)
        parts = [splits[word].tokens if word in splits else [word] for word in entry.split()]
        for text, n_tokens in _stretches(parts):
            if entries.ranges:
                # Two entries may come from the same documents, so their ranges do not add up.
                ranges[text] = nan if text in counts else entries.ranges[entry]
            counts[text] += count
            if n_tokens > len(parts):
                compounds.add(text)
    if not any("'" in lowered(word) for word in words):
        _mend_cuts_at_apostrophes(counts, ranges, corpus, forms)
    if total <= 0:
        raise KpxError("The frequency list holds no words.")
    return FrequencyList(dict(counts), total, ranges or None, frozenset(compounds))


def _splits(words: Collection[str], nlp: Language) -> Iterator[tuple[str, _Split]]:
    """The words that are not simply one token and one word."""
    if type(nlp.tokenizer) is Tokenizer:
        exceptions = set(map(str.lower, cast(Tokenizer, nlp.tokenizer).rules or ()))
        words = [word for word in words if not word.isalpha() or word.lower() in exceptions]
    tokenise = TokenTables(nlp)
    for batch in batched(words, _WORDS_AT_ONCE, strict=False):
        with nlp.select_pipes(enable=[]):
            table = tokenise([[Block(*numbered) for numbered in enumerate(batch)]])
        texts, owners = table["text"].to_pylist(), table["document"].to_numpy()
        bounds = np.searchsorted(owners, np.arange(len(batch) + 1)).tolist()
        n_words = np.bincount(owners, ~table["is_punct"].to_numpy(), len(batch)).astype(int)
        for number, word in enumerate(batch):
            tokens = texts[bounds[number] : bounds[number + 1]]
            if len(tokens) > 1 or not n_words[number]:
                yield word, _Split(tokens[:_MOST_TOKENS], int(n_words[number]))


def _stretches(words: list[list[str]]) -> Iterator[tuple[str, int]]:
    """The runs of tokens that reach into every word of an entry, and their lengths.

    Shorter ones are counted by the list's shorter entries.
    """
    first, last = words[0], words[-1]
    for start, end in product(range(len(first)), range(1, len(last) + 1)):
        parts = [first[start:], *words[1:-1], last[:end]] if words[1:] else [first[start:end]]
        if parts[0]:
            yield " ".join(map("".join, parts)), sum(map(len, parts))


def _mend_cuts_at_apostrophes(
    counts: dict[str, float], ranges: dict[str, float], corpus: StoredCorpus, forms: set[str]
) -> None:
    """AntConc lists "don't" as "don" and "t". A count that is a mixture becomes unknown."""
    spellings = defaultdict(list)
    for entry in counts:
        spellings[lowered(entry)].append(entry)

    def take(word: str) -> float:
        return sum(counts.pop(entry) for entry in spellings.pop(word, ()))

    def add(word: str, count: float) -> None:
        entry = next(iter(spellings.get(word, ())), word)
        counts[entry] = counts.get(entry, 0) + count
        if ranges:
            ranges[entry] = nan

    pieces = {piece for form in forms if "'" in form for piece in form.split("'")}
    if not (pieces := {piece for piece in pieces if len(piece) <= 2 and piece in spellings}):
        return
    for stem, listed in _stems_of_contractions(corpus):
        if listed in forms:  # "can" stands for itself and for "can't"
            add(stem, nan)
            add(listed, nan)
        elif count := take(listed):
            add(stem, count)
    for piece in pieces:
        take(piece)
        if piece in forms:
            add(piece, nan)


def _stems_of_contractions(corpus: StoredCorpus) -> list[tuple[str, str]]:
    """Each token before a clitic, alone and with the letters up to the apostrophe."""
    pairs = set()
    for shard in corpus:
        is_clitic = shard.where_lower(lambda form: bool(_CLITIC.fullmatch(form)))
        places = np.flatnonzero(is_clitic & shard.continues_word)
        for stem, clitic in set(zip(*shard.forms[shard.form[[places - 1, places]]], strict=True)):
            pairs.add((lowered(stem), lowered(stem + clitic).partition("'")[0]))
    return sorted(pairs)
