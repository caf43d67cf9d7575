"""`report.html`: one file that opens offline, with the lists and the lines behind them."""

from kpx_spacy.report.page.writing import write_page_to_publish, write_report

__all__ = ["write_page_to_publish", "write_report"]
