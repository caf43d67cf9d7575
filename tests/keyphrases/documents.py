"""Tagged Docs made by hand, and a tiny T5."""

import re

import spacy
import torch
import transformers
from spacy.tokens import Doc

from kpx_spacy.keyphrases.ranking import Ranker
from kpx_spacy.pipeline.sentences import read_words
from tests.tiny_models import save_with_noise, train_tokenizer

BY_WORDS_ALONE = [
    *("topicrank", "multipartiterank", "topicalpagerank", "expandrank", "citetextrank", "kgrank")
]
METHODS = [
    *("default", "embedrank", "sifrank", "sifrank+", "rva", "wordattraction", "key2vec"),
    *("kprank", "ukerank", "mderank", "attentionrank", "promptrank"),
    *("cotagrank", *BY_WORDS_ALONE),
]
STORY = (
    "The red/A tape/N of the state/N came/V. People/N cut/V red/A tape/N with cold/A feet/N, "
    "and a steam/N boat/N of the state/N rained/V on people/N."
)
_ENGLISH = spacy.blank("en").vocab
_TAGS = {"N": "NOUN", "A": "ADJ", "V": "VERB", "R": "ADV", "D": "DET", "P": "ADP", "": "X"}


def tagged(marked, lang="en"):
    """A Doc from "red/A tape/N"."""
    tokens = re.findall(r"('?\w[\w'\u0301\u00ad]*|\S)(?:/([NAVRDP]))?( ?)", marked)
    return Doc(
        _ENGLISH if lang == "en" else spacy.blank("xx").vocab,
        words=[word for word, _, _ in tokens],
        spaces=[bool(space) for _, _, space in tokens],
        pos=[_TAGS[tag] for _, tag, _ in tokens],
    )


def candidates(marked, lang="en", stop_words=(), **settings):
    doc = tagged(marked, lang)
    ranker = Ranker("default", lang, stop_words, **settings)
    return ranker.candidates([read_words(doc, lang)], engine=None)[0]


def entries(doc):
    return [(k.text, [(s.start_char, s.end_char) for s in k.spans]) for k in doc._.keyphrases]


def scores(doc):
    return {keyphrase.text: keyphrase.score for keyphrase in doc._.keyphrases}


def save_tiny_t5(folder, **settings):
    tokenizer = train_tokenizer("unigram")
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
    ids = {"decoder_start_token_id": 1, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), **sizes, **ids, **settings)
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(config)
    return save_with_noise(model, tokenizer, folder)
