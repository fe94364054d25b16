"""The settings that every method shares, and how settings are checked."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from kgalign.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A method's own settings extend these."""

    method: str = Field(default="auto", description="The alignment method.")
    top_k: int = Field(default=10, ge=1, le=100, description="Candidates kept for each entity.")
    random_seed: int = Field(
        default=0, ge=0, lt=2**32, description="The same seed gives the same answers."
    )
    shared_ids: Literal["weigh", "same", "ignore"] = Field(
        default="weigh",
        description="An absolute IRI that both graphs use is evidence to `weigh`, the `same`"
        " entity as surely as a seed, or something to `ignore`.",
    )


def nearest(name: str, known: list[str]) -> str:
    """Advice for a name that is not among the known ones."""
    close = get_close_matches(name, known, n=1, cutoff=0.5)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(known)}."


def checked(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Validate settings, turning the first mistake into a message for the user."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        mistake = error.errors()[0]
        name = ".".join(map(str, mistake["loc"]))
        if mistake["type"] == "extra_forbidden":
            cause = f"There is no setting {name!r}. {nearest(name, list(model.model_fields))}"
        else:
            cause = f"{name or 'settings'}: {mistake['msg']}."
        raise InputError(cause, part="config") from None
