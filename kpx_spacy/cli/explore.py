"""`kpx explore`."""

from typing import Annotated

import typer

from kpx_spacy.cli.search_options import ResultsFolder


def explore(
    folder: ResultsFolder,
    port: Annotated[int | None, typer.Option(help="Else 8737, or any that is free.")] = None,
) -> None:
    """Serve the report on this computer, with any query, all lines and saved decisions."""
    from kpx_spacy.report.explore import Explorer

    explorer = Explorer(folder, port)
    print(f"Open this link in your browser. Ctrl-C ends the server.\n{explorer.link}", flush=True)
    explorer.serve()
