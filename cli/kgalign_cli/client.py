"""The requests that `kgalign submit` and `kgalign demo` make of a service."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx

from kgalign.errors import InputError
from kgalign.progress import Listener, Progress

RECONNECT_SECONDS = 120


class ServiceError(Exception):
    """The service, or the way to it, failed through no mistake of the user's."""


@contextmanager
def connected(url: str, *, key: str | None = None, proxies: bool = True) -> Iterator["Client"]:
    if not re.fullmatch(r"\s*[!-~]*\s*", key or ""):
        raise InputError("This is not a key.", part="KGALIGN_API_KEY")
    headers = {"Authorization": f"Bearer {key.strip()}"} if key and key.strip() else {}
    try:
        timeout = httpx.Timeout(600, connect=10)
        with httpx.Client(
            base_url=url, timeout=timeout, headers=headers, trust_env=proxies
        ) as http:
            yield Client(http)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise InputError("Give a URL such as http://127.0.0.1:8000.", part="url") from None
    except httpx.ConnectError as error:
        raise InputError(f"No service answers at {url}: {error}.", part="url") from None
    except httpx.TransportError as error:
        raise ServiceError(f"The connection to {url} broke: {error}.") from None


class Client:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def get(self, path: str, **parameters: Any) -> Any:
        return _checked(self._http.get(path, params=parameters)).json()

    def submit(self, files: Sequence[tuple[str, Path]], config: Mapping[str, Any]) -> Any:
        with ExitStack() as stack:
            parts = []
            for part, path in files:
                try:
                    parts.append((part, (path.name, stack.enter_context(path.open("rb")))))
                except OSError as error:
                    raise InputError(f"Cannot read {path}: {error.strerror}.", part=part) from None
            reply = self._http.post("/jobs", files=parts, data={"config": json.dumps(config)})
        return _checked(reply).json()

    def follow(self, job: str, listener: Listener) -> Any:
        """Report progress until the job has succeeded, across restarts of the service."""
        last, heard = "0", time.monotonic()
        while True:
            try:
                for line in self._lines(f"/jobs/{job}/events", {"Last-Event-ID": last}):
                    field, _, value = line.partition(": ")
                    heard = time.monotonic()
                    if field == "id":
                        last = value
                    elif field == "data":
                        event = json.loads(value)
                        listener(Progress(event["stage"], event["fraction"], event["figures"]))
                finished = self.get(f"/jobs/{job}")
                if finished["finished_at"]:
                    break
            except (httpx.TransportError, ServiceError):
                if time.monotonic() - heard > RECONNECT_SECONDS:
                    raise
            time.sleep(1)
        if finished["state"] == "cancelled":
            raise ServiceError(f"Job {job} was cancelled.")
        if finished["error"]:
            raise _as_error(finished["error"])
        return finished

    def cancel(self, job: str) -> None:
        self._http.post(f"/jobs/{job}/cancel")

    def export(self, job: str, parameters: Mapping[str, Any]) -> Iterator[bytes]:
        with self._http.stream("GET", f"/jobs/{job}/export", params=parameters) as reply:
            yield from _checked(reply).iter_bytes()

    def _lines(self, path: str, headers: Mapping[str, str]) -> Iterator[str]:
        with self._http.stream("GET", path, headers=headers) as reply:
            yield from _checked(reply).iter_lines()


def _checked(reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    if reply.headers.get("content-type") == "application/problem+json":
        raise _as_error(json.loads(reply.read()))
    raise ServiceError(f"{reply.url} answered {reply.status_code}, and not as kgalign does.")


def _as_error(problem: Mapping[str, Any]) -> Exception:
    if problem["status"] == 401:
        return InputError("Set this to a key that the service knows.", part="KGALIGN_API_KEY")
    return (InputError if problem["status"] < 500 else ServiceError)(problem["detail"])
