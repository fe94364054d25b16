"""The methods that a job may name."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgalign.formats.settings import ReadingSettings
from kgalign.methods.registry import methods
from kgalign.settings import Settings
from kgalign_api.paging import Next

router = APIRouter(tags=["service"])


class Method(BaseModel):
    name: str
    description: str
    settings: dict[str, Any] = Field(description="A JSON schema, with each setting's default.")
    suggested: dict[str, dict[str, Any]] = Field(description="Settings worth starting from.")


class MethodPage(BaseModel):
    items: list[Method]
    next: Next
    shared: list[str] = Field(description="The settings that every method has.")
    reading: dict[str, Any] = Field(description="A JSON schema of the reading settings.")


@router.get("/methods")
def list_methods() -> MethodPage:
    items = [
        Method(
            name=name,
            description=method.description,
            settings=method.settings.model_json_schema(),
            suggested={title: dict(values) for title, values in method.suggested.items()},
        )
        for name, method in methods().items()
    ]
    for item in items:
        item.settings["properties"]["method"]["default"] = item.name
    reading = ReadingSettings.model_json_schema()
    return MethodPage(items=items, next=None, shared=list(Settings.model_fields), reading=reading)
