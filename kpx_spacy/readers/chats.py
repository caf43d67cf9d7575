"""Chat logs as WhatsApp, Signal, Telegram, Discord, Slack, Zoom and IRC programs save them."""

import re
from collections import Counter

from kpx_spacy.readers.dates import iso_date, readings

_DATE = r"(?:\d{1,4}[-/.] ?(?:\d\d?|[^\W\d]{3})[-/.] ?\d{1,4}\.?)"
_TIME = r"(?:[^\W\d]{2} ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_DATED = rf"(?:{_DATE}(?:,| à| um| at)? {{1,2}}{_TIME}|{_TIME}, {_DATE})"
_BRACKETED = rf"\[(?P<stamp>{_DATED}|{_TIME})\]"
_SENDER = r"(?P<sender>[^\n:]{1,50})"
_NAME = r"(?P<sender>[^\s:,]{1,30}(?: [^\s:,]{1,30}){0,2})"
# What starts a message. Where the sender is missing, the line is the program's own notice.
_LAYOUTS = [
    re.compile(rf"^[\u200e\u200f\ufeff]*{layout}", re.MULTILINE)
    for layout in (
        rf"(?P<stamp>{_DATED}) [-–] (?:{_SENDER}:(?: |$))?",
        rf"\[?(?P<stamp>{_DATED}|{_TIME})\]? (?:<[ @+]?(?P<sender>[^\s<>]+)> |(?=[-*=]\S* ))",
        rf"\[(?P<stamp>{_DATED})\] (?:{_SENDER}:(?: |$))?",
        rf"\[(?P<stamp>{_TIME})\] (?:{_NAME}:(?: |$))?",
        rf"(?P<stamp>{_DATED}|{_TIME})[ \t]+From +(?P<sender>[^\n:]{{1,50}}?)(?: +to [^\n:]+)? ?:",
        rf"(?P<stamp>{_DATED}|{_TIME})\t(?P<sender>[^\n\t]{{1,50}})\t",
        rf"(?P<stamp>{_DATED})[:,]? {_NAME}: ",
        rf"{_BRACKETED} {_NAME}$",
        rf"{_NAME},? +{_BRACKETED}:?(?: |$)",
        rf"{_NAME}(?: — |  )(?P<stamp>{_DATED}|{_TIME})$",
    )
]
_CLOCK = re.compile(r"[:.](?<=\d.)\d\d")
_HEAD = 1000  # characters, within which the first message starts
_NOTICE = re.compile(
    r"""\A\u200e.*  # An iPhone marks its notices, in every language.
    | \A(?:<[^<>\n]{1,100}> | null | \S+\.\w{2,4}\ \([^()\n]{1,30}\)
        | (?:image|video|audio|sticker|gif|document|contact\ card)\ omitted
        | (?:bild|video|audio|sticker|gif|dokument)\ weggelassen
        | missed\ (?:voice|video)\ call | verpasster\ (?:sprach|video)anruf
        | this\ message\ was\ deleted | you\ deleted\ this\ message
        | diese\ nachricht\ wurde\ gelöscht | du\ hast\ diese\ nachricht\ gelöscht
        | ce\ message\ a\ été\ supprimé | vous\ avez\ supprimé\ ce\ message
        | (?:se\ eliminó|eliminaste)\ este\ mensaje | mensagem\ apagada
        | questo\ messaggio\ è\ stato\ eliminato | hai\ eliminato\ questo\ messaggio
        | dit\ bericht\ is\ verwijderd | je\ hebt\ dit\ bericht\ verwijderd
        | messages\ .{1,40}end-to-end\ encrypt.*)\.?$
    | \u200e<[^<>\n]{1,100}> | <(?:this\ message\ was|diese\ nachricht\ wurde)\ \w+\.?>""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)")

type Part = tuple[str, dict[str, str]]


def chat_messages(text: str, counts: Counter[str]) -> list[Part] | None:
    """Each message with its `speaker` and `date`, or None if the text is no chat."""
    if "\n" not in text or not _CLOCK.search(text, 0, _HEAD):
        return None
    text = text.replace("\xa0", " ")
    candidates = (list(it.finditer(text)) for it in _LAYOUTS if it.search(text, 0, _HEAD))
    starts = max(filter(_is_conversation, candidates), key=len, default=None)
    if not starts:
        return None
    counts["chat time stamps and senders"] += len(starts)
    ends = [start.start() for start in starts[1:]] + [len(text)]
    parts: list[Part] = [(text[: starts[0].start()], {})]
    for start, end, date in zip(starts, ends, _dates(starts), strict=True):
        message, n_notices = _NOTICE.subn("", text[start.end() : end].strip())
        sender = (start["sender"] or "").strip(" ~\u200e\u202a\u202c\u202f")
        # In a transcript, which has times alone, a line without a sender is more speech.
        if not sender and (date or message.startswith(("*", "-!-", "-->", "=="))):
            message, n_notices = message.partition("\n")[2], 1
        counts["chat notices"] += n_notices
        meta = {"speaker": sender, "date": date}
        parts.append((message, {name: value for name, value in meta.items() if value}))
    return [part for part in parts if part[0].strip()]


def _is_conversation(starts: list[re.Match[str]]) -> bool:
    """A diary or a timetable has time stamps too, but no senders who come back."""
    senders = [start["sender"] for start in starts if start["sender"]]
    is_brief = len(starts) < 5 and all(re.search(_DATED, start["stamp"]) for start in starts)
    come_back = len(set(senders)) < len(senders) or (is_brief and len(senders) > 1)
    return come_back and 4 * len(senders) >= len(starts)


def _dates(starts: list[re.Match[str]]) -> list[str]:
    """One phone writes all its dates alike, so a 13th shows whether the day comes first."""
    written = ["".join(re.findall(_DATE, start["stamp"])[:1]).rstrip(".") for start in starts]
    numeric = list(filter(None, map(_NUMERIC_DATE.fullmatch, set(written))))
    day_first = any(int(date[1]) > 12 for date in numeric)
    month_first = any(int(date[3]) > 12 for date in numeric)
    dates = []
    for date in written:
        if not date[:4].isdigit():
            date = re.sub(r"(?<!\d)\d\d$", r"20\g<0>", date)
        found = readings(date)
        if len(found) == 1 or (found and day_first != month_first):
            date = iso_date(found[0] if day_first else found[-1])
        dates.append(date)
    return dates
