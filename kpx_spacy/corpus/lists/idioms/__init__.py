"""`idioms.tsv`: a corpus's idioms in their citation forms, however rare or split they are."""
