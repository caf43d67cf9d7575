"""`idiom_tagger`, its core without Docs, and its training data."""
