"""How a run was made, in words. No path of the user's is given away."""

from kpx_spacy.report.methods.facts import quoted_share, reading_notes, settings_given, side_names
from kpx_spacy.report.methods.paragraph import methods_paragraph
from kpx_spacy.report.methods.privacy import without_folders

__all__ = [
    "methods_paragraph",
    "quoted_share",
    "reading_notes",
    "settings_given",
    "side_names",
    "without_folders",
]
