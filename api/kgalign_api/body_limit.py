"""How much a request may send."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgalign.formats import decisions
from kgalign.store.problems import problem
from kgalign_api.problems import problem_response

MAX_BODY = 8 * 2**20
STALLED_SECONDS = 120
TOO_LARGE = "The request is larger than the limit of {:,} bytes."


class BodyLimit:
    def __init__(self, app: ASGIApp, max_upload: int) -> None:
        self._app, self._max_upload = app, max_upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] == "GET":
            return await self._app(scope, receive, send)
        headers, limit = dict(scope["headers"]), MAX_BODY
        if headers.get(b"content-type", b"").lower().startswith(b"multipart/"):
            if scope["path"] in ("/jobs", "/graphs"):
                limit = self._max_upload
            elif scope["path"].endswith("/decisions/import"):
                limit = decisions.MOST_BYTES
        if int(headers.get(b"content-length", 0)) > limit:
            refusal = problem_response(problem(413, TOO_LARGE.format(limit)))
            return await refusal(scope, receive, send)
        return await self._app(scope, _limited(receive, limit), send)


def _limited(receive: Receive, limit: int) -> Receive:
    """A chunked body does not state its length, and a client may fall silent without leaving."""
    received, unfinished = 0, True

    async def limited() -> Message:
        nonlocal received, unfinished
        try:
            async with asyncio.timeout(STALLED_SECONDS if unfinished else None):
                message = await receive()
        except TimeoutError:
            raise HTTPException(400, f"Nothing was sent for {STALLED_SECONDS} seconds.") from None
        unfinished = message.get("more_body", False)
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, TOO_LARGE.format(limit))
        return message

    return limited
