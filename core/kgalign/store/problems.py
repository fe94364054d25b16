"""Errors as RFC 9457 problem documents, the same in a reply and in a failed job."""

from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, Field

from kgalign.answer import Side
from kgalign.errors import InputError, LimitError


class Choice(BaseModel, frozen=True):
    job: str
    side: Side


class Problem(BaseModel, frozen=True):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="What was wrong, where, and what to do.")
    part: str | None = Field(default=None, description="The file, field or parameter at fault.")
    line: int | None = None
    cause: str | None = Field(default=None, description="`detail` without the part and line.")
    choices: list[Choice] | None = Field(
        default=None, description="For an ambiguous entity, the values of `job` and `side` to try."
    )


def problem(status: int, detail: str, **members: Any) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, **members)


def input_problem(error: InputError) -> Problem:
    status = 413 if isinstance(error, LimitError) else 422
    return problem(status, str(error), part=error.part, line=error.line, cause=error.cause)


class ProblemError(Exception):
    """A request that cannot be met, though its input is well formed."""

    def __init__(self, status: int, detail: str, **members: Any) -> None:
        super().__init__(detail)
        self.problem = problem(status, detail, **members)
