"""Who may ask. Other users of the computer, and any page in the browser, can reach the port."""

import hmac

from flask import Response, abort, request

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def check_request(token: str) -> None:
    """The token is never a cookie, which browsers would send to every other port too."""
    host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
    # Another site's name may have been pointed at this computer.
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        abort(403, "This server answers only at 127.0.0.1 and localhost.")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "This server answers only its own page.")
    given = request.args.get("token") or request.headers.get("Authorization", "")
    if not hmac.compare_digest(given.removeprefix("Bearer ").encode(), token.encode()):
        abort(403, "Open the whole link that “kpx explore” printed. Each start has a new one.")


def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
