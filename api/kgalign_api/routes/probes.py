"""Liveness and readiness."""

import logging
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import select

from kgalign.store.problems import ProblemError
from kgalign.store.tables import queue
from kgalign_api.service import Served

logger = logging.getLogger(__name__)
router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/healthz")
async def check_health() -> Health:
    """The process is answering."""
    return Health(status="ok")


@router.get("/readyz")
def check_ready(service: Served) -> Health:
    """The database, the storage and the broker, if there is one, can be reached."""
    with service.store.database.reading() as connection:
        connection.execute(select(queue.c.id).limit(1))
    for name, reached in (("storage", service.store.blobs), ("broker", service.dispatcher)):
        try:
            reached.check()
        except Exception as error:
            logger.error("The %s cannot be reached: %s", name, error)
            raise ProblemError(503, f"The {name} cannot be reached.") from None
    return Health(status="ok")
