"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(help: str, panel: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


READING, IDIOMS, KEYPHRASES, MODEL = "Reading", "Idioms", "Keyphrases", "Model"
SCORING, SCORE_FORMATS = "Scoring", ("table", "json")

Corpus = Annotated[Path, typer.Argument(help="A file or a folder of texts.", show_default=False)]
Lang = Annotated[str | None, option("Language code, such as de. Detected if left out.", READING)]
Pipeline = Annotated[
    str | None,
    option("A trained spaCy pipeline, for its tags, lemmas and entities.", READING),
]
TextColumn = Annotated[
    str | None, option("The column or field that holds the text, if it is not obvious.", READING)
]
Encoding = Annotated[str | None, option("The files' encoding. Detected if left out.", READING)]
SkipBad = Annotated[
    bool, option("List broken records and go on, instead of stopping.", READING, "--skip-bad")
]
Where = Annotated[
    list[str] | None,
    option("Take only matching documents: party=Green, year=2001..2009. Repeatable.", READING),
]
Dictionary = Annotated[
    Path | None, option("Your own idioms, one a line, to find in all their forms.", IDIOMS)
]
Collection = Annotated[
    Path | None,
    option("A corpus or results folder, for expandrank, topicalpagerank, cotagrank.", KEYPHRASES),
]
Citations = Annotated[
    Path | None, option("A table of citation contexts, for citetextrank.", KEYPHRASES)
]
Graph = Annotated[Path | None, option("A table of linked concepts, for kgrank.", KEYPHRASES)]
Model = Annotated[
    str | None, option("Hub name or folder of a masked model. Follows the language.", MODEL)
]
Adapter = Annotated[str | None, option("An X-MOD model's language, such as de_CH.", MODEL)]
Device = Annotated[str, option("auto, cpu, cuda, cuda:N or mps.", MODEL)]
Precision = Annotated[str, option("auto, fp32, bf16 or fp16.", MODEL)]
