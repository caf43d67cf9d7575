"""`keyphrases.tsv`: the words and phrases that tell what a corpus is about."""

from kpx_spacy.corpus.lists.terms.ranking import (
    check_keyphrase_inputs,
    check_keyphrase_settings,
    rank_keyphrases,
)

__all__ = ["check_keyphrase_inputs", "check_keyphrase_settings", "rank_keyphrases"]
