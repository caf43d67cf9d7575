"""Results in other programs' formats: workbooks, glossaries and `span_ruler` patterns."""

from kpx_spacy.report.exports.exporting import export
from kpx_spacy.report.exports.ruler import ruler_patterns

__all__ = ["export", "ruler_patterns"]
