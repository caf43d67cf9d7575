"""The `phrase_tagger` component."""
