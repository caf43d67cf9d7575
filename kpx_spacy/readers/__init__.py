"""Files and folders in, a stream of Documents out."""

from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.reader import CorpusReader

__all__ = ["CorpusReader", "ReadingLog"]
