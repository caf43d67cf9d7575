"""The socket and the web server."""

import logging
import secrets
import socket
from pathlib import Path

import waitress

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.report.explore.app import MOST_REQUEST_BYTES, make_app

_LOOPBACK = "127.0.0.1"
# A browser keeps unsaved decisions by port, so the next start should have the same one.
_USUAL_PORT = 8737


class Explorer:
    """A server that is listening at `link`. Without a `port` it takes the usual or any free one."""

    def __init__(self, out: str | Path, port: int | None = None) -> None:
        token = secrets.token_urlsafe(24)
        app, listening = make_app(Path(out), token), _listen(port)
        self.link = f"http://{_LOOPBACK}:{listening.getsockname()[1]}/?token={token}"
        # It would warn of every request that has to wait for another.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = waitress.create_server(
            app, sockets=[listening], max_request_body_size=MOST_REQUEST_BYTES
        )

    def serve(self) -> None:
        """Until Ctrl-C."""
        self._server.run()


def _listen(port: int | None) -> socket.socket:
    if port is not None:
        check_range("port", port, 0, 65535)
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise KpxError(f"Cannot listen on port {port}: {error.strerror}. Name another.") from None
