"""The user's decisions, matched to the rows of a run."""

from kpx_spacy.report.decisions.verdicts import Decisions, Verdict

__all__ = ["Decisions", "Verdict"]
