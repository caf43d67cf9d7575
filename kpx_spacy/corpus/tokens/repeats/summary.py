"""A corpus's repeats in words, for the log and the report."""

from typing import Any

from kpx_spacy.wording import counted, listed

_TREATMENT = {
    "once": "are counted in frequencies but are no evidence for a rank",
    "counted": "are counted in frequencies but not towards a minimum count",
    "keep": "were kept as evidence",
    "drop": "were dropped from the corpus",
}


def describe_repeats(summary: dict[str, Any], rule: str) -> str:
    """One or two sentences from `Repeats.summary` and the `repeats` setting."""
    copies = _nonzero(
        summary, whole_documents="duplicate document", near_documents="near-duplicate document"
    )
    passages = _nonzero(summary, sentences="repeated sentence", glued_banners="glued-on banner")
    if not passages and not copies:
        return "No document or sentence is repeated."
    among = f", including those of {listed(copies)}" if copies else ""
    return (
        f"Repeats ({counted(summary['words'], 'word')}) {_TREATMENT[rule]}: "
        f"{listed(passages) or 'no sentences'}{among}."
    )


def _nonzero(summary: dict[str, Any], **nouns: str) -> list[str]:
    return [counted(summary[key], noun) for key, noun in nouns.items() if summary[key]]
