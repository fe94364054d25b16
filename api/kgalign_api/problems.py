"""Every error leaves as a problem document, and is declared as one."""

import errno
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from kgalign.errors import InputError
from kgalign.store.database import UNAVAILABLE
from kgalign.store.problems import Problem, ProblemError, input_problem, problem

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MEANINGS = {
    400: "The body cannot be parsed.",
    401: "A key is needed, or the key or token is not valid.",
    403: "The Host or Origin header is not allowed, or the token is not for this.",
    404: "There is no such id.",
    409: "The request conflicts with the state of a job or graph, or is ambiguous.",
    413: "The input is past a limit.",
    422: "The input cannot be used.",
    429: "Too much work is waiting.",
    503: "The database or the storage cannot be used.",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses}


def problem_response(document: Problem, headers: Mapping[str, str] | None = None) -> Response:
    body = document.model_dump_json(exclude_none=True)
    if document.status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    return Response(body, document.status, headers, MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    expected = (InputError, ProblemError, RequestValidationError, HTTPException, ClientDisconnect)
    for kind in (*expected, *UNAVAILABLE, OSError, Exception):
        app.add_exception_handler(kind, _handle)


async def _handle(request: Request, error: Exception) -> Response:
    document = as_problem(error)
    allowed = _allowed_methods(request) if document.status == 405 else None
    return problem_response(
        document, {"Allow": allowed} if allowed else getattr(error, "headers", None)
    )


def _allowed_methods(request: Request) -> str:
    """Starlette would name only those of the first route with this path."""
    path = getattr(request.scope.get("route"), "path_format", None)
    methods = {method.upper() for method in request.app.openapi()["paths"].get(path, ())}
    return ", ".join(sorted(methods | ({"HEAD"} if "GET" in methods else set())))


def as_problem(error: Exception) -> Problem:
    match error:
        case ProblemError():
            return error.problem
        case InputError():
            return input_problem(error)
        case RequestValidationError():
            return input_problem(_as_input_error(error.errors()[0]))
        case HTTPException():
            return problem(error.status_code, error.detail)
        case ClientDisconnect():
            return problem(400, "The upload broke off.")
        case _ if isinstance(error, UNAVAILABLE):
            logger.error("The database cannot be used: %s", getattr(error, "orig", error))
            return problem(503, "The database cannot be used. Try again.")
        case OSError():
            logger.error("The storage cannot be used: %s", error)
            cause = "is full" if error.errno == errno.ENOSPC else "cannot be used. Try again"
            return problem(503, f"The storage {cause}.")
    return problem(500, "kgalign failed. The service's log has the details.")


def _as_input_error(mistake: Mapping[str, Any]) -> InputError:
    place, *names = mistake["loc"]
    if mistake["type"] == "json_invalid":
        return InputError(f"This is not JSON: {mistake['ctx']['error']}.", part=place)
    message = mistake["msg"].removeprefix("Value error, ")
    unknown = mistake["type"] == "extra_forbidden"
    cause = "There is no such parameter." if unknown else f"{message}."
    return InputError(cause, part=".".join(map(str, names)) or place)
