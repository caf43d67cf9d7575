"""The keyphrases of single documents: candidates, their representations, and ranking methods."""
