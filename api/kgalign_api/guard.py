"""Who may ask, and how much they may send.

The service has no keys, so it must not answer a web page that the user happens to have open:
such a page shows itself by its Origin or, having rebound its name to loopback, by its Host.
"""

import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgalign.store.deployment import Deployment
from kgalign.store.problems import Problem, problem
from kgalign.store.tables import DEFAULT_OWNER
from kgalign_api.problems import problem_response

MAX_JSON = 8 * 2**20
TOO_LARGE = "The request is larger than the limit of {:,} bytes."


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, deployment: Deployment) -> None:
        self._app, self._origins, self._max_upload = app, deployment.origins, deployment.max_upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        uploading = headers.get(b"content-type", b"").lower().startswith(b"multipart/")
        uploading &= scope["path"] in ("/jobs", "/graphs")
        limit = int(self._max_upload) if uploading else MAX_JSON
        if refusal := self._refusal(headers, limit):
            return await problem_response(refusal)(scope, receive, send)
        scope["owner"] = DEFAULT_OWNER
        return await self._app(scope, _limited(receive, limit), send)

    def _refusal(self, headers: dict[bytes, bytes], limit: int) -> Problem | None:
        host = headers.get(b"host", b"").decode("latin-1")
        if not _names_loopback(host):
            return problem(403, "Reach this service as localhost or 127.0.0.1.", part="Host")
        origin = headers.get(b"origin", b"").decode("latin-1")
        if origin and origin not in (f"http://{host}", *self._origins):
            detail = "Pages of this origin may not call the service. See KGALIGN_ALLOWED_ORIGINS."
            return problem(403, detail, part="Origin")
        if int(headers.get(b"content-length", 0)) > limit:
            return problem(413, TOO_LARGE.format(limit))
        return None


@lru_cache(64)
def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _limited(receive: Receive, limit: int) -> Receive:
    """A chunked body does not state its length."""
    received = 0

    async def limited() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, TOO_LARGE.format(limit))
        return message

    return limited
