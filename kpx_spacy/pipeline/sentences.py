"""A Doc's words and sentences, as the scores define them. The Doc is left unchanged."""

import re
from collections.abc import Iterator

import numpy as np
from spacy.lang.lex_attrs import is_punct
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from kpx_spacy.arrays import concatenated_ranges, running_total
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.mending import (
    DIVIDING_MARKS,
    LONGEST_GLUED,
    is_usual_token,
    line_end_cuts,
    without,
    words_in,
    words_in_token,
)
from kpx_spacy.text.spelling import WRITTEN_ADDRESS, lowered
from kpx_spacy.text.words import Words

ANNOTATIONS = {"lemma": "LEMMA", "pos": "POS", "entity": "ENT_TYPE"}
_FINAL_MARKS = frozenset(Sentencizer.default_punct_chars)
_ADDRESS_MARK = re.compile(r"://|www\.|@")
_UNSPACED_LINE_END = re.compile(r"(?<=[^\0-\u0dff])\r?\n(?=[^\0-\u0dff])")

Columns = dict[str, np.ndarray]
_Change = tuple[int, int, list[tuple[str, int, int]]]
"""A range of tokens, and the words that stand for them, each with its character offsets."""


def read_words(doc: Doc, lang: str | None = None, *, as_tokens: bool = False) -> Words:
    """Its tokens without whitespace, mended by `text.mending` unless they are wanted `as_tokens`.

    Sentence bounds are the Doc's own, else follow final punctuation. A blank line ends one.
    """
    attributes: list[int | str] = ["ORTH", "IDX", "LENGTH", "IS_SPACE", "IS_PUNCT", "SENT_START"]
    orth, start, length, is_space, punct, sent_start = doc.to_array(attributes).T
    forms, form = _strings(doc, orth)
    token, lexicon = np.flatnonzero(is_space == 0), Lexicon(lang or doc.lang_ or "xx")

    def since_last_word(per_token: np.ndarray) -> np.ndarray:
        return np.diff(running_total(per_token)[token + 1], prepend=0)

    line_breaks = since_last_word(np.fromiter(map(_count_line_breaks, forms), np.int64)[form])
    has_sentences = doc.has_annotation("SENT_START")
    columns = {
        "form": form[token],
        "token": token,
        "end_token": token + 1,
        "start_char": start[token].astype(np.int64),
        "end_char": (start + length)[token].astype(np.int64),
        "is_punct": punct[token] == 1,
        "starts_sentence": (line_breaks > 1) | (since_last_word(sent_start == 1) > 0),
    }
    # The readers' Docs of no language come from files that were tokenised with care.
    if not as_tokens and not (has_sentences and doc.lang_ == "xx"):
        changes = _glued(columns, forms, lexicon.lang)
        if _has_open_hyphen(columns, forms, line_breaks, lexicon):
            changes |= {change[0]: change for change in _divided(columns, doc.text, lexicon.lang)}
        if not lexicon.language.has_spaces or _ADDRESS_MARK.search(" ".join(forms)):
            changes |= {change[0]: change for change in _addresses(columns, doc.text, lexicon.lang)}
        if changes:
            columns, forms = _changed(columns, forms, sorted(changes.values()))
    columns["text"] = forms[columns["form"]]
    columns["space_after"] = columns["end_char"] < np.append(columns["start_char"][1:], np.inf)
    if not lexicon.language.has_spaces:
        _close_line_ends(columns, doc.text)
    if not has_sentences:
        columns["starts_sentence"] |= _after_final_marks(columns, forms, lexicon)
    columns["starts_sentence"][:1] = True

    def read(name: str) -> np.ndarray:
        return columns[name] if name in columns else _annotation(doc, columns, name)

    return Words(read, lexicon, lambda: doc.text)


def _strings(doc: Doc, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, codes = np.unique(keys, return_inverse=True)
    return np.array(list(map(doc.vocab.strings.__getitem__, distinct.tolist())), object), codes


def _annotation(doc: Doc, columns: Columns, name: str) -> np.ndarray:
    """Part of a token has its tag, but not its lemma."""
    strings, codes = _strings(doc, doc.to_array([ANNOTATIONS[name]])[columns["end_token"] - 1])
    values = strings[codes]
    if "is_mended" in columns and name == "lemma":
        values[columns["is_mended"]] = ""
    elif "is_mended" in columns and name == "pos":
        values[columns["is_mended"] & columns["is_punct"] & (values != "")] = "PUNCT"
    return values


def _count_line_breaks(text: str) -> int:
    return len(f"{text}.".splitlines()) - 1 if text.isspace() else 0


def _glued(columns: Columns, forms: np.ndarray, lang: str) -> dict[int, _Change]:
    is_glued = ((t.isupper() or not t.isalnum()) and bool(words_in_token(t, lang)) for t in forms)
    form, changes = columns["form"], {}
    stretches = np.flatnonzero(np.r_[1, columns["end_char"][:-1] < columns["start_char"][1:], 1])
    for place in np.flatnonzero(np.fromiter(is_glued, bool)[form]).tolist():
        text, start = forms[form[place]], int(columns["start_char"][place])
        after = stretches.searchsorted(place, side="right")
        unspaced = "".join(forms[form[stretches[after - 1] : stretches[after]][:LONGEST_GLUED]])
        if not is_usual_token(text, unspaced, lang):
            continue  # Whoever made the Doc wanted this token.
        words = [(text[a:b], start + a, start + b) for a, b in words_in_token(text, lang) or ()]
        changes[place] = place, place + 1, words
    return changes


def _has_open_hyphen(
    columns: Columns, forms: np.ndarray, line_breaks: np.ndarray, lexicon: Lexicon
) -> bool:
    """Whether a word may be divided. It spares most Docs a search through their text."""
    form, touches = columns["form"], columns["end_char"][:-1] == columns["start_char"][1:]
    is_open = (
        np.fromiter((text[-1] in DIVIDING_MARKS for text in forms), bool)[form[:-1]] & ~touches
    )
    is_open &= ~columns["is_punct"][:-1] | np.roll(touches, 1)
    return any(
        line_breaks[after] or forms[form[after]] not in lexicon.language.after_open_hyphen
        for after in np.flatnonzero(is_open) + 1
    )


def _divided(columns: Columns, text: str, lang: str) -> Iterator[_Change]:
    """The tokens on both sides of each cut are read again, as if the line had gone on."""
    cuts = np.array(list(line_end_cuts(text, lang)), dtype=np.int64).reshape(-1, 2)
    starts, ends = columns["start_char"], columns["end_char"]
    firsts = np.searchsorted(starts, cuts[:, 0]) - 1
    lasts = np.searchsorted(ends, cuts[:, 1], side="right")
    # A word may be divided twice.
    for own in np.split(np.arange(len(cuts)), np.flatnonzero(firsts[1:] > lasts[:-1]) + 1):
        if len(own):
            first, last = int(firsts[own[0]]), int(lasts[own[-1]])
            start, end = starts[first], ends[last]
            whole = without(text[start:end], (cuts[own] - start).tolist())
            places = np.setdiff1d(np.arange(start, end), concatenated_ranges(*cuts[own].T)[0])
            words = [(whole[a:b], places[a], places[b - 1] + 1) for a, b in words_in(whole, lang)]
            yield first, last + 1, words


def _addresses(columns: Columns, text: str, lang: str) -> Iterator[_Change]:
    """Each is one word. A tokenizer cuts one that touches other text, or into its letters."""

    def read(start: int, end: int) -> list[tuple[str, int, int]]:
        bounds = words_in(text[start:end], lang) if start < end else ()
        return [(text[start + a : start + b], start + a, start + b) for a, b in bounds]

    for address in WRITTEN_ADDRESS.finditer(text):
        first = int(columns["end_char"].searchsorted(address.start(), side="right"))
        after = int(columns["start_char"].searchsorted(address.end()))
        start, end = int(columns["start_char"][first]), int(columns["end_char"][after - 1])
        is_whole = after - first == 1 and start == address.start()
        if not is_whole and end - address.end() + address.start() - start < LONGEST_GLUED:
            before, rest = read(start, address.start()), read(address.end(), end)
            yield first, after, [*before, (address[0], *address.span()), *rest]


def _close_line_ends(columns: Columns, text: str) -> None:
    """In a script without spaces, a line may end anywhere, and its end stands for none."""
    line_ends = [end.start() for end in _UNSPACED_LINE_END.finditer(text)]
    columns["space_after"] &= ~np.isin(columns["end_char"], line_ends)


def _changed(
    columns: Columns, forms: np.ndarray, changes: list[_Change]
) -> tuple[Columns, np.ndarray]:
    rows, words, done = [], [], 0
    for first, end, own in changes:
        if first >= done:
            rows += [np.arange(done, first), np.full(len(own), -1)]
            words += own
            done = end
    row = np.concatenate([*rows, np.arange(done, len(columns["form"]))])
    texts, starts, ends = zip(*words, strict=True)
    source = np.searchsorted(columns["start_char"], starts, side="right") - 1
    new = {
        "form": len(forms) + np.arange(len(texts)),
        "token": columns["token"][source],
        "end_token": columns["end_token"][np.searchsorted(columns["end_char"], ends)],
        "start_char": starts,
        "end_char": ends,
        "is_punct": list(map(is_punct, texts)),
        "starts_sentence": columns["starts_sentence"][source]
        & (columns["start_char"][source] == starts),
    }
    changed = {name: values[row] for name, values in columns.items()}
    for name, values in new.items():
        changed[name][row < 0] = values
    return changed | {"is_mended": row < 0}, np.append(forms, np.array(texts, dtype=object))


def _after_final_marks(columns: Columns, forms: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Start a sentence at the first real word after a final mark, or at its opening quote."""
    words, space_after = columns["text"], columns["space_after"]
    is_final = np.fromiter(map(_FINAL_MARKS.__contains__, forms), bool)[columns["form"]]
    real, index = np.flatnonzero(~columns["is_punct"] & ~is_final), np.arange(len(words))
    last_mark = np.maximum.accumulate(np.where(is_final, index, -1))[real[1:]]
    last_space = np.maximum.accumulate(np.where(space_after, index, -1))[real[1:] - 1]
    starts = np.zeros(len(words), dtype=bool)
    starts[np.where(last_space >= last_mark, last_space + 1, real[1:])[last_mark > real[:-1]]] = 1
    # An abbreviation's full stop ends the sentence too before a word such as "The".
    is_short = np.fromiter((form[-1] == "." and form[0].isalpha() for form in forms), bool)
    for place in np.flatnonzero(is_short[columns["form"][:-1]]).tolist():
        starts[place + 1] |= _opens_sentence(words[place + 1], lexicon)
    return starts


def _opens_sentence(word: str, lexicon: Lexicon) -> bool:
    lower = lowered(word, lexicon.lang)
    is_stop = lower in lexicon.stop_words and lower not in lexicon.language.auxiliaries
    return is_stop and word.istitle() and word != "I"
