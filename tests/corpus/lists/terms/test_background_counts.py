from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.corpus.counting.ngrams import match_keys
from kpx_spacy.corpus.tokens.hashing import hash_spans, hash_strings
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.text.lexicon import Lexicon

SENTENCES = st.lists(st.lists(st.sampled_from("abAB"), min_size=1, max_size=6), min_size=1)


def ngrams(sentences):
    return Counter(
        "".join(words[start:end]).lower()
        for words in sentences
        for end in range(len(words) + 1)
        for start in range(end)
    )


@given(SENTENCES, SENTENCES)
def test_matches_are_the_occurrences_inside_sentences(corpus, background):
    tokens = [
        {"text": word, "space_after": True, "is_punct": False, "starts_sentence": n == 0}
        | {"document": 0}
        for words in background
        for n, word in enumerate(words)
    ]
    lexicon = Lexicon("en")
    shard = Shard(0, pa.Table.from_pylist(tokens), 0, lexicon)
    texts = list(ngrams(corpus))
    ends = np.cumsum([0, *map(len, texts)])
    keys = hash_spans(hash_strings(list("".join(texts))), ends[:-1], ends[1:])
    lengths = np.diff(ends)
    wanted = [texts[n] for n in np.lexsort([keys, lengths])]
    by_length = [np.sort(keys[lengths == length]) for length in np.unique(lengths)]
    found = Counter(wanted[number] for number in match_keys(shard, by_length, by_lemma=False).type)
    assert found == {text: n for text, n in ngrams(background).items() if text in wanted}
