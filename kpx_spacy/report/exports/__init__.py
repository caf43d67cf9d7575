"""Results in other programs' formats: a workbook, and patterns for spaCy's `span_ruler`."""

from kpx_spacy.report.exports.exporting import export
from kpx_spacy.report.exports.ruler import ruler_patterns

__all__ = ["export", "ruler_patterns"]
