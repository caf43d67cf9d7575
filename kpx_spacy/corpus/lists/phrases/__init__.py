"""`phrases.tsv`: a corpus's phrases, ranked by how strongly their words belong together."""
