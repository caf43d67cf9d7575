"""The report: one page that opens offline as a file, and that `kpx explore` serves too."""

from kpx_spacy.report.page.writing import render, write_page_to_publish, write_report

__all__ = ["render", "write_page_to_publish", "write_report"]
