"""Formats that mark phrases in tokenised sentences. Each gives a Doc for a sentence."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from kpx_spacy.pipeline.batch import LABEL
from kpx_spacy.readers.annotated import Word, build_doc
from kpx_spacy.readers.source import BrokenFile, Source
from kpx_spacy.tagger.gaps import set_gaps

Expression = tuple[Iterable[int], str]  # its words and its label
Line = tuple[int, str]

_IOB_TAG = re.compile(r"O|([BILUES])(?:-(.+))?")
_CLINGS_LEFT = re.compile(r"[.,;:!?%)\]}]+|''|n't|['’](s|re|ve|ll|d|m)?", re.IGNORECASE)
_CLINGS_RIGHT = re.compile(r"[(\[{$]|``")
_MARKED = re.compile(r"\[(.*?)\]")
_CUPT_COLUMNS, _CONLLULEX_COLUMNS = 11, 19
_STRONG, _WEAK = 10, 15


class SentenceReader:
    """`left_out` counts the expressions of one word, and without `gaps` those that have one."""

    def __init__(self, vocab: Vocab, spans_key: str = "chunks", *, gaps: bool = False) -> None:
        self.vocab, self.spans_key, self.keeps_gaps = vocab, spans_key, gaps
        self.left_out: Counter[str] = Counter()

    def jsonl(self, source: Source) -> Iterator[Doc]:
        """Records of `words`, `spaces` and `mwes`, whose `tokens` are indices of words."""
        for number, line in source.decoded_lines():
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                expressions = [(expression["tokens"], LABEL) for expression in record["mwes"]]
                spaces = record.get("spaces") or _guess_spaces(record["words"])
                yield self._doc(record["words"], spaces, expressions)
            except (ValueError, KeyError, TypeError, IndexError) as error:
                raise BrokenFile(f"not a record of words and mwes ({error!r})", number) from None

    def iob(self, source: Source) -> Iterator[Doc]:
        """A word a line with its tag last, or a sentence a line as word|tag word|tag."""
        for lines in _blocks(source):
            rows = [(number, line.split()) for number, line in lines]
            if all("|" in cell for _, cells in rows for cell in cells):
                sentences = [[(n, cell.split("|")) for cell in cells] for n, cells in rows]
            else:
                is_comment = re.compile(r"-DOCSTART-|# .*=").match
                sentences = [[(n, line.split()) for n, line in lines if not is_comment(line)]]
            for sentence in filter(None, sentences):
                words = [_tagged_word(number, cells) for number, cells in sentence]
                texts, chunks = [word.text for word in words], build_doc(words).ents
                expressions = [(range(span.start, span.end), span.label_) for span in chunks]
                yield self._doc(texts, _guess_spaces(texts), expressions, min_words=1)

    def marked(self, source: Source) -> Iterator[Doc]:
        """A sentence a line, with spaces between its words and brackets around each phrase."""
        for number, line in source.decoded_lines():
            words: list[str] = []
            expressions: list[Expression] = []
            for place, stretch in enumerate(_MARKED.split(line)):
                if "[" in stretch or "]" in stretch:
                    raise BrokenFile("a bracket has no partner, or lies within others", number)
                start = len(words)
                words += stretch.split()
                if place % 2:
                    expressions.append((range(start, len(words)), LABEL))
            if words:
                yield self._doc(words, _guess_spaces(words), expressions)

    def cupt(self, source: Source) -> Iterator[Doc]:
        """PARSEME's cupt, or STREUSLE's conllulex: CoNLL-U with columns that number expressions."""
        for lines in _blocks(source):
            rows = [_cells(*line) for line in lines if not line[1].startswith("#")]
            if any(len(cells) == _CUPT_COLUMNS and _is_unlabelled(cells) for cells in rows):
                self.left_out["sentences without annotation"] += 1
            elif rows:
                yield self._doc(*_read_expressions(rows))

    def _doc(
        self,
        words: list[str],
        spaces: list[bool],
        expressions: Iterable[Expression],
        min_words: int = 2,
    ) -> Doc:
        starts: list[bool | int | None] = [index == 0 for index in range(len(words))]
        doc = Doc(self.vocab, words=words, spaces=spaces, sent_starts=starts)
        spans = {}
        for members, label in expressions:
            members = sorted(set(members))
            if len(members) < min_words:
                self.left_out["expressions of one word"] += 1
            elif len(members) <= members[-1] - members[0] and not self.keeps_gaps:
                self.left_out["expressions with a gap"] += 1
            else:
                spans[tuple(members)] = Span(doc, members[0], members[-1] + 1, label)
        doc.spans[self.spans_key] = list(spans.values())
        if self.keeps_gaps:
            set_gaps(doc, self.spans_key, spans)
        return doc


def _blocks(source: Source) -> Iterator[list[Line]]:
    lines = groupby(source.decoded_lines(), lambda line: bool(line[1].strip()))
    return (list(block) for has_text, block in lines if has_text)


def _guess_spaces(words: list[str]) -> list[bool]:
    """The encoder should see text as people write it."""
    between = [
        not (_CLINGS_LEFT.fullmatch(b) or _CLINGS_RIGHT.fullmatch(a)) for a, b in pairwise(words)
    ]
    return [*between, False][: len(words)]


def _tagged_word(number: int, cells: list[str]) -> Word:
    if len(cells) < 2 or not cells[0] or not (tag := _IOB_TAG.fullmatch(cells[-1])):
        raise BrokenFile("expected a word and then, last, a tag such as B-NP, I-NP or O", number)
    return Word(cells[0], entity=f"{tag[1]}-{tag[2] or LABEL}" if tag[1] else "")


def _cells(number: int, line: str) -> list[str]:
    cells = line.rstrip().split("\t")
    if len(cells) not in (_CUPT_COLUMNS, _CONLLULEX_COLUMNS):
        raise BrokenFile(f"{len(cells)} columns, where cupt has 11 and conllulex 19", number)
    if not re.fullmatch(r"\d+([-.]\d+)?", cells[0]) or not cells[1]:
        raise BrokenFile("expected a word's number and then the word", number)
    return cells


def _is_unlabelled(cells: list[str]) -> bool:
    return cells[0].isdecimal() and cells[-1] == "_"


def _read_expressions(rows: list[list[str]]) -> tuple[list[str], list[bool], list[Expression]]:
    """Words stay as they are written: "zum" stands for its parts "zu" and "dem"."""
    words: list[str] = []
    spaces: list[bool] = []
    labels: dict[str, str] = {}
    members, last_part = defaultdict(list), 0
    for cells in rows:
        if "." in cells[0]:
            continue
        first, _, last = cells[0].partition("-")
        if last or int(first) > last_part:
            words.append(cells[1])
            spaces.append("SpaceAfter=No" not in cells[9])
        last_part = int(last or last_part)
        is_cupt = len(cells) == _CUPT_COLUMNS
        for code in cells[-1].split(";") if is_cupt else (cells[_STRONG], cells[_WEAK]):
            name, _, category = code.partition(":")
            if name.isdecimal():
                members[name].append(len(words) - 1)
                labels[name] = labels.get(name) or (category if is_cupt else "")
    return words, spaces, [(members[name], labels[name] or LABEL) for name in members]
