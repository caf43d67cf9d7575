"""`kpx explore` in a thread of the tests' own process."""

import threading
from contextlib import contextmanager

from waitress import wasyncore

from kpx_spacy.report.explore import Explorer


@contextmanager
def served(folder, port=0):
    """Gives the link. At the end the server drops every connection, as in a crash."""
    explorer = Explorer(folder, port)
    server, thread = explorer._server, threading.Thread(target=explorer.serve, daemon=True)
    thread.start()
    try:
        yield explorer.link
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
        thread.join()
