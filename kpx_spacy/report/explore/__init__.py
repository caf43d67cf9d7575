"""`kpx explore`: the report, served from the store to this computer only."""

from kpx_spacy.report.explore.serving import Explorer

__all__ = ["Explorer"]
