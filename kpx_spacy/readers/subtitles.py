"""SRT and WebVTT subtitles: a file is a document, whose sentences run on from cue to cue."""

import re
from collections import Counter
from collections.abc import Iterator

import webvtt

from kpx_spacy.readers.source import Source, parsing
from kpx_spacy.text.documents import Document

_PAUSE = 2000  # milliseconds of silence that end a sentence
_ROLLING = 50  # Automatic captions show a line again for less than this.
_PLACEMENT = re.compile(r"\{\\[^{}]*\}")
_SOUND = re.compile(r"\[[^\[\]]*\]|♪+|(?:^|(?<=^-)|(?<=[-.!?] ))\([^()]*\)", re.MULTILINE)
_DASH = re.compile(r"^(?:[-–—]|>>)\s*(?=\D)")
_NAME = re.compile(r"^(\w[\w.'’ -]{1,40}):\s")


def read(source: Source) -> Iterator[Document]:
    text = source.read_text().lstrip()
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    with parsing("subtitle file", webvtt.WebVTTError):
        subtitles = webvtt.from_string(text, format=kind) if text else webvtt.WebVTT()
    for issue in subtitles.parse_issues:
        source.report_broken(None, str(issue))
    paragraphs = "".join(_speech(subtitles.captions, source.log.left_out)).split("\n\n")
    yield Document(source.name, "\n\n".join(filter(None, map(str.strip, paragraphs))))


def _speech(cues: list[webvtt.Caption], counts: Counter[str]) -> Iterator[str]:
    last_line, voice, end = "", None, 0
    # Meetings' programs name the speaker of every cue. Films do it now and then, in capitals.
    all_named = len(cues) > 1 and sum(bool(_NAME.match(c.text)) for c in cues) > 0.8 * len(cues)
    for cue in cues:
        text, n_sounds = _SOUND.subn("", _PLACEMENT.sub("", cue.text))
        counts += Counter({"time stamps": 1, "transcript asides": n_sounds})
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        pause = cue.start_in_milliseconds - end
        end = cue.end_in_milliseconds
        if pause >= _PAUSE or cue.voice not in (None, voice):
            voice = cue.voice or voice
            yield "\n\n"
        elif lines[:1] == [last_line] and (len(lines) > 1 or cue.duration * 1000 < _ROLLING):
            del lines[0]
        for last_line in lines:
            words = _DASH.sub("", last_line)
            is_new_turn = words != last_line
            if (name := _NAME.match(words)) and (all_named or name[1].isupper()):
                counts["speaker labels"] += 1
                words, is_new_turn, voice = words[name.end() :], name[1] != voice, name[1]
            yield f"\n\n{words} " if is_new_turn else f"{words} "
