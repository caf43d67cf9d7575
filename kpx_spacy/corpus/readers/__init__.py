"""Files and folders in, a stream of Documents out."""

from kpx_spacy.corpus.readers.log import ReadingLog
from kpx_spacy.corpus.readers.reader import CorpusReader

__all__ = ["CorpusReader", "ReadingLog"]
