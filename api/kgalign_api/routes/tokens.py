"""Tokens, for clients that cannot send a header: downloads, event streams and OpenRefine."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgalign.store import access
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(tags=["jobs"])

HOUR = 3600


class Token(BaseModel):
    token: str = Field(description="Send as `?token=` in place of a key.")
    expires_at: datetime


@router.post("/jobs/{id}/tokens", status_code=201, responses=problems(404))
def create_token(
    service: Served,
    id: str,
    seconds: Annotated[int, Query(ge=1, le=30 * 24 * HOUR, description="Its lifetime.")] = HOUR,
) -> Token:
    """A token that reads this job and nothing else. Revoking the key that made it ends it."""
    token, expiry = access.create_token(service.store, service.caller, id, seconds)
    return Token(token=token, expires_at=datetime.fromtimestamp(expiry, UTC))
