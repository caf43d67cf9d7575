"""The `phrase_tagger` component, its heads and its training data."""
