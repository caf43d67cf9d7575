"""Searches and collocate tables in `kpx explore`, beside NLTK's concordance of the same tokens.

python -m benchmarks.search RESULTS

RESULTS is the folder of a `kpx rank` on English text. A time is that of a whole request, from the
question to the decoded answer. NLTK gets its tokens ready-made, and its index is built beforehand.
"""

import argparse
import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from nltk.text import ConcordanceIndex

from benchmarks.table import Row, print_table
from kpx_spacy import Results

_RUNS = 3
# The route, the question, and whether NLTK can answer it too.
_QUESTIONS: list[tuple[str, dict[str, Any], bool]] = [
    ("lines", {"phrase": "harbour"}, True),
    ("lines", {"phrase": "heart"}, True),
    ("lines", {"phrase": "the"}, True),
    ("lines", {"phrase": "at the same time"}, True),
    ("lines", {"phrase": "the", "sort": "right"}, False),
    ("lines", {"phrase": "un*ed"}, False),
    ("lines", {"phrase": "the * of"}, False),
    ("lines", {"phrase": "{take} * part"}, False),
    ("lines", {"phrase": "heart break*|broke*", "gap": 5, "any_order": True}, False),
    ("lines", {"phrase": "the of", "gap": 5, "any_order": True}, False),
    ("collocates", {"phrase": "heart"}, False),
    ("collocates", {"phrase": "the"}, False),
    ("lines", {"phrase": "*e* * * *e*", "gap": 20}, False),
]

type Ask = Callable[[str, dict[str, Any]], Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    print_table(rows(parser.parse_args().results))


def rows(folder: Path) -> Iterator[Row]:
    corpus = Results(folder).corpus
    tokens = [word for shard in corpus for word in shard.words]
    peer, indexing = _timed(partial(ConcordanceIndex, tokens, key=str.lower))
    started = time.perf_counter()
    with _explorer(folder) as ask:
        starting = time.perf_counter() - started
        yield Row("Start", f"{corpus.n_words:,} words", starting, "NLTK's index", indexing)
        for route, question, is_plain in _QUESTIONS:
            runs = [_timed(partial(ask, route, question)) for _ in range(_RUNS)]
            seconds = [seconds for _, seconds in runs]
            note = f"{_described(runs[0][0])}; slowest of {_RUNS}: {max(seconds):.2f} s"
            row = Row(route.title(), json.dumps(question), min(seconds), note=note)
            if is_plain:
                find = partial(peer.find_concordance, question["phrase"].split(), width=120)
                lines, peer_seconds = _timed(find)
                row = row._replace(peer=f"NLTK, {len(lines):,} lines", peer_seconds=peer_seconds)
                del lines
            yield row


@contextmanager
def _explorer(folder: Path) -> Iterator[Ask]:
    command = [sys.executable, "-m", "kpx_spacy", "explore", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line for line in server.stdout or () if line.startswith("http"))
            yield partial(_ask, link.strip())
        finally:
            server.terminate()


def _ask(link: str, route: str, question: dict[str, Any]) -> Any:
    """The answer, or the message that refuses it."""
    address = urlsplit(link)
    with closing(http.client.HTTPConnection(address.netloc)) as connection:
        connection.request("POST", f"/api/{route}?{address.query}", json.dumps(question))
        response = connection.getresponse()
        return json.load(response) if response.status == 200 else response.read().decode()


def _described(answer: Any) -> str:
    if isinstance(answer, str):
        return answer.partition(",")[0]
    return f"{answer['total']:,} matches" if "total" in answer else f"top {len(answer)}"


def _timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


if __name__ == "__main__":
    main()
