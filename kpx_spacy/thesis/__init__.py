"""The experiment of Bodenmann (2024), chapter 5, on any corpus."""

from kpx_spacy.thesis.run import thesis_tables

__all__ = ["thesis_tables"]
