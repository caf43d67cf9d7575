"""What a corpus says more than once: sentences, banners, and whole or nearly whole documents."""

from kpx_spacy.corpus.tokens.repeats.finding import Repeats, find_repeats
from kpx_spacy.corpus.tokens.repeats.summary import describe_repeats

__all__ = ["Repeats", "describe_repeats", "find_repeats"]
