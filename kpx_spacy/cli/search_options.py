"""The arguments of the commands that search a finished run."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli.options import option

# A phrase may start with a hyphen.
SEARCH_CONTEXT = {"ignore_unknown_options": True}
_SEARCH = "Search"

ResultsFolder = Annotated[
    Path, typer.Argument(help="A folder that `kpx rank` wrote.", metavar="DIR", show_default=False)
]
Phrase = Annotated[
    str,
    typer.Argument(
        help="A row of a list, or any words. * is any letters, or alone any word; a|b is either; "
        "{take} is a lemma; light_NOUN has a tag."
    ),
]
By = Annotated[
    str | None, option("form or lemma. By default a row is matched as it is listed.", _SEARCH)
]
Gap = Annotated[int, option("Other words that may stand between any two of the phrase.", _SEARCH)]
AnyOrder = Annotated[bool, option("Find the words in any order.", _SEARCH, "--any-order")]
ListName = Annotated[str | None, option("The list to take the row from.", _SEARCH, "--list")]
Rank = Annotated[int | None, option("The row's rank, where two are written alike.", _SEARCH)]
Where = Annotated[
    list[str] | None,
    option("Search only matching documents: party=Green, year=2001..2009. Repeatable.", _SEARCH),
]
Background = Annotated[
    bool, option("Search the run's background in place of its corpus.", _SEARCH, "--background")
]


def not_found(phrase: str, where: list[str] | None, background: bool) -> str:
    chosen = f", where {' and '.join(where)}" if where else ""
    return f"{phrase!r} does not occur in the {'background' if background else 'corpus'}{chosen}."
