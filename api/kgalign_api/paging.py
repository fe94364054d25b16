"""The parameters and shape that all lists share."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from kgalign.store.database import ID_PATTERN

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000

Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]
IdCursor = Annotated[str | None, Query(pattern=ID_PATTERN, description="The last page's `next`.")]
Next = Annotated[str | None, Field(description="Send as `cursor` for the next page, if any.")]
