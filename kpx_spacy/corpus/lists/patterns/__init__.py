"""`patterns.tsv`: frames of fixed words around an open slot, such as "between _ and _"."""

from kpx_spacy.corpus.lists.patterns.ranking import rank_patterns

__all__ = ["rank_patterns"]
