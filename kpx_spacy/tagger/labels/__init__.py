"""Training data for `phrase_tagger`, from gold labels or from none."""
