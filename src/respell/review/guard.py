"""What the server takes from a browser, and how it says no."""

from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from respell.errors import RespellError, require

MAX_UPLOAD = 5_000_000
"""Bytes in one request."""
LARGEST_NUMBER = 2**53
HOSTS = ["127.0.0.1", "localhost"]
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Refusal = tuple[dict[str, str], int]


def protect(app: Flask, identity: str) -> None:
    """Answer only this machine's own page, and give every refusal as `{"error": one line}`."""
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD, TRUSTED_HOSTS=HOSTS)

    @app.before_request
    def check() -> None:
        headers = request.headers
        if "Host" not in headers:
            abort(400, "the request names no host")
        own = f"http://{request.host}"
        # A link on another site may open the page itself, which holds no data.
        opening = request.path == "/" and headers.get("Sec-Fetch-Mode") == "navigate"
        foreign = headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none") and not opening
        if foreign or headers.get("Origin", own) != own:
            abort(403, "requests from another origin are refused")
        if headers.get("Respell-Folder", identity) != identity:
            abort(409, "this address now serves another folder; reload the page")

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(RespellError)
    @app.errorhandler(OSError)
    def mistake(error: Exception) -> Refusal:
        return {"error": str(error)}, 400

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(_: Exception) -> Refusal:
        return {
            "error": f"larger than the limit of {MAX_UPLOAD // 10**6} MB; divide the text into parts"
        }, 413

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Refusal:
        return {"error": error.description or error.name}, error.code or 500


def _member(name: str) -> Any:
    body = request.get_json()
    require(isinstance(body, dict), "expected a JSON object")
    return body.get(name)


def _checked[T: (str, int, bool)](name: str, value: Any, kind: type[T]) -> T:
    require(type(value) is kind, f"{name}: expected {kind.__name__}")
    if kind is str:
        require(value.encode(errors="replace").decode() == value, f"{name}: not valid Unicode")
    else:
        require(0 <= value <= LARGEST_NUMBER, f"{name}: out of range")
    return value


def field[T: (str, int, bool)](name: str, kind: type[T]) -> T:
    """A member of the request's JSON body."""
    return _checked(name, _member(name), kind)


def words(name: str) -> list[str]:
    """A list of words in the request's JSON body."""
    values = _member(name)
    require(isinstance(values, list), f"{name}: expected a list of words")
    return [_checked(name, value, str) for value in values]


def number(name: str) -> int | None:
    """A number in the request's query, if it is there."""
    return _checked(name, request.args.get(name, type=int), int) if name in request.args else None
