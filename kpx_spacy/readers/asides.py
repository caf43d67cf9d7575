"""What transcribers add in brackets: "[Applause]", "(Beifall bei der SPD)".

Only known wordings count, since other brackets hold citations, corrections and ordinary remarks.
"""

import re


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_REACTION = _any_of(
    """applause laughter laughs laughing cheers cheering boos booing chuckles clapping ovation
    inaudible unintelligible indiscernible cross-?talk
    beifall applaus heiterkeit gelächter lachen lacht zurufe? zwischenrufe? unverständlich
    applaudissements rires sourires applausi ilarità risate aplausos risas risos applaus gelach"""
)
# After a name or a degree, these are ordinary parentheses.
_SOUND = _any_of("music silence pause sighs coughs noise interruption musik musique")
_MANNER = _any_of(
    """and loud sustained prolonged scattered standing some more audience
    und lebhafter anhaltender langanhaltender starker großer? allgemeiner? vereinzelter erneuter?
    et vifs nouveaux e vivi y"""
)
_TIME = r"(?:\d\d?(?::\d\d){1,2})"


def _only(noun: str) -> str:
    """With at most a time after it: "[inaudible 00:12:03]"."""
    return rf"\s*(?:{_MANNER}\s+)*{noun}(?:[\s,;./]+(?:{_MANNER}\s+)*{noun})*[.!]?\s*{_TIME}?"


_REACTION_ALONE = rf"\({_only(_REACTION)}\)|\[{_only(f'(?:{_REACTION}|{_SOUND})')}\]"
# Parliaments' minutes go on to say who reacted.
_WHO = _any_of("from bei beim von vom de[rs] im auf links rechts und sowie sur à et dei del")
_REACTION_FROM = rf"\((?=(?-i:[A-Z]))(?:{_MANNER}\s+)*{_REACTION}\s+{_WHO}\s[^()]{{1,400}}\)"
_SCENE = r"\[(?=(?-i:[A-Z]))(?=[^\[\]]{0,200}\b(?:audience|applau))[^\[\]]{1,200}\.\"?\]"
_PICTURE = r"\[Illustration(?::[^\[\]]{1,400})?\]"  # in Project Gutenberg's books
_ASIDE = re.compile(
    rf"(?=[(\[])(?:{_REACTION_ALONE}|{_PICTURE}|(?P<between_sentences>{_REACTION_FROM}|{_SCENE}))",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"[(\[]")
_AFTER_SENTENCE = re.compile(r"(?:^|[\n.!?:)\]—–][\"'”“’»«]?)\s*$")
_DASHES = ("—", "–")


def remove_asides(text: str) -> tuple[str, int]:
    """The text without its asides, and their number."""
    pieces, position = [], 0
    for bracket in _BRACKET.finditer(text):
        start = bracket.start()
        aside = _ASIDE.match(text, start) if start >= position else None
        if aside is None:
            continue
        if not aside["between_sentences"] or _AFTER_SENTENCE.search(text, start - 20, start):
            pieces.append(text[position:start])
            position = aside.end()
    if not pieces:
        return text, 0
    return _close_gaps([*pieces, text[position:]]), len(pieces)


def _close_gaps(pieces: list[str]) -> str:
    """Join the pieces so that no paragraph break is made or lost, and no dash doubled."""
    joined: list[str] = []
    spaces: list[str] = []
    for piece in pieces:
        words = piece.strip()
        spaces.append(piece[: len(piece) - len(piece.lstrip())])
        if not words:
            continue
        if joined:
            gap = max(spaces, key=lambda space: (space.count("\n"), len(space)))
            if joined[-1].endswith(_DASHES) and words.startswith(_DASHES):
                words = words[1:].lstrip()
            elif words[0] in ".,;:!?" and "\n" not in gap:
                gap = ""
            elif not gap and words[0].isalnum() and not joined[-1].endswith(_DASHES):
                gap = " "
            joined.append(gap)
        joined.append(words)
        spaces = [piece[len(piece.rstrip()) :]]
    return "".join(joined)
