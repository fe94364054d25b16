"""Who may ask. Every request passes here before it is routed, and is refused unless allowed.

A service with no keys must not answer a web page that the user happens to have open: such a page
shows itself by its Origin or, having rebound its name to loopback, by its Host.
"""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from kgalign.store.access import Caller, caller_with_key, caller_with_token, has_had_keys
from kgalign.store.database import UNAVAILABLE
from kgalign.store.problems import ProblemError
from kgalign.store.store import Store
from kgalign.store.tables import DEFAULT_OWNER
from kgalign_api.problems import as_problem, problem_response
from kgalign_api.recent import Recent

OPEN_PATHS = re.compile(r"/(|healthz|readyz|openapi\.json|docs|docs/.*|static/.*)")
"""The probes, the docs and the page's own files, none of which holds anyone's data."""
READING_POSTS = re.compile(r"/jobs/[^/]+/(alignments/lookup|reconcile/[^/]+)")
KEYLESS, NOBODY = Caller(DEFAULT_OWNER), Caller("")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, store: Store, exposed: bool) -> None:
        """`exposed` says that the service listens beyond loopback."""
        self._app, self._store, self._origins = app, store, store.deployment.origins
        self._keyed, self._recent = exposed, Recent()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                scope["caller"] = await self._caller(scope)
            except (ProblemError, *UNAVAILABLE) as error:
                return await problem_response(as_problem(error))(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _caller(self, scope: Scope) -> Caller:
        headers = dict(scope["headers"])
        foreign = None if self._keyed else self._foreign(headers)
        is_open = OPEN_PATHS.fullmatch(scope["path"])
        if is_open and not foreign:
            return NOBODY
        if not self._keyed and await self._recent.get(has_had_keys, self._store):
            self._keyed = True
        if foreign and not self._keyed:
            raise foreign
        if is_open:
            return NOBODY
        token = _take_token(scope)
        scheme, _, key = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if self._keyed and scheme.lower() == "bearer":
            if caller := await self._recent.get(caller_with_key, self._store, key.strip()):
                return caller
            raise ProblemError(401, "The key is unknown or revoked.", part="Authorization")
        if token is not None:
            return await self._token_holder(scope, token)
        if self._keyed:
            detail = "Send a key as `Authorization: Bearer KEY`. `kgalign keys create` makes one."
            raise ProblemError(401, detail, part="Authorization")
        return KEYLESS

    async def _token_holder(self, scope: Scope, token: str) -> Caller:
        caller = await self._recent.get(caller_with_token, self._store, token)
        if caller is None:
            raise ProblemError(401, "The token is unknown or has expired.", part="token")
        if job_read_by(scope["method"], scope["path"], scope["query_string"]) != caller.job:
            raise ProblemError(403, f"This token can only read job {caller.job}.", part="token")
        return caller

    def _foreign(self, headers: dict[bytes, bytes]) -> ProblemError | None:
        host = headers.get(b"host", b"").decode("latin-1")
        if not _names_loopback(host):
            detail = "A service with no keys answers only as localhost or 127.0.0.1."
            return ProblemError(403, detail, part="Host")
        origin = headers.get(b"origin", b"").decode("latin-1")
        if origin and origin not in (f"http://{host}", *self._origins):
            detail = "Pages of this origin may not call the service. See KGALIGN_ALLOWED_ORIGINS."
            return ProblemError(403, detail, part="Origin")
        return None


def job_read_by(method: str, path: str, query: bytes) -> str | None:
    """The job that a request reads, if it changes nothing and names one."""
    if method not in ("GET", "HEAD") and not (method == "POST" and READING_POSTS.fullmatch(path)):
        return None
    if path.startswith("/alignments/"):
        return dict(parse_qsl(query.decode("latin-1"), True)).get("job")
    return path.split("/")[2] if path.startswith("/jobs/") else None


def _take_token(scope: Scope) -> str | None:
    """Routes refuse parameters that they do not know, so the token is taken out of the query."""
    if b"token=" not in scope["query_string"]:
        return None
    pairs = parse_qsl(scope["query_string"].decode("latin-1"), True)
    scope["query_string"] = urlencode([pair for pair in pairs if pair[0] != "token"]).encode()
    return dict(pairs).get("token")


@lru_cache(64)
def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
