"""`phrases.tsv`: a corpus's phrases, ranked by how strongly their words belong together."""

from kpx_spacy.corpus.lists.phrases.ranking import check_phrase_settings, rank_phrases

__all__ = ["check_phrase_settings", "rank_phrases"]
