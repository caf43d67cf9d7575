"""The routes. None of them takes a path, or serves a file."""

import threading
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from kpx_spacy.corpus.results import Results
from kpx_spacy.errors import KpxError
from kpx_spacy.report.explore import guard, questions
from kpx_spacy.report.explore.answers import ServedRun

MOST_REQUEST_BYTES = 10_000_000


class _LatestRun:
    """`kpx rank` may run again while the server does."""

    def __init__(self, out: Path) -> None:
        self._out, self._lock = out, threading.Lock()
        self._run = ServedRun(Results(out))

    def get(self) -> ServedRun:
        with self._lock:
            if (results := Results(self._out)).run["folder"] != self._run.name:
                self._run = ServedRun(results)
            return self._run

    def as_on_the_page(self) -> ServedRun:
        """For questions that name a row by its rank."""
        run = self.get()
        if request.args.get("run", run.name) != run.name:
            raise KpxError("A later run has replaced these results. Reload the page.")
        return run


def make_app(out: Path, token: str) -> Flask:
    latest, app = _LatestRun(out), Flask(__name__, static_folder=None)
    app.before_request(partial(guard.check_request, token))
    app.after_request(guard.add_headers)
    for kind in (HTTPException, KpxError, ValidationError):
        app.register_error_handler(kind, _refusal)

    @app.get("/")
    def page() -> bytes:
        return latest.get().page

    @app.post("/api/lines")
    def lines() -> dict[str, Any]:
        return latest.as_on_the_page().lines(questions.Lines.model_validate_json(request.data))

    @app.post("/api/collocates")
    def collocates() -> Response:
        asked = questions.Collocates.model_validate_json(request.data)
        return Response(latest.as_on_the_page().collocates(asked), mimetype="application/json")

    @app.post("/api/table")
    def table() -> Response:
        asked = questions.Table.model_validate_json(request.data)
        return Response(latest.as_on_the_page().table(asked), mimetype="application/json")

    @app.post("/api/slots")
    def slots() -> list[dict[str, Any]]:
        return latest.as_on_the_page().slots(questions.Slots.model_validate_json(request.data))

    @app.post("/api/decisions")
    def decisions() -> dict[str, Any]:
        return latest.get().decisions(questions.Changes.model_validate_json(request.data))

    @app.post("/api/glossary")
    def glossary() -> Response:
        asked = questions.Glossary.model_validate_json(request.data)
        return Response(latest.get().glossary(asked), mimetype="application/octet-stream")

    return app


def _refusal(error: Exception) -> Response:
    """As plain text, since a message may quote the request."""
    status, message = 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.code or status, str(error.description)
    elif isinstance(error, ValidationError):
        message = " ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
    return Response(message, status, mimetype="text/plain")
