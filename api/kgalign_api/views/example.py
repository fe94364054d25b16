"""The files of `kgalign demo`, for a first job."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from kgalign.shipped import EXAMPLE
from kgalign.store.problems import ProblemError
from kgalign_api.paging import Next
from kgalign_api.problems import problems

router = APIRouter(prefix="/example", tags=["service"])

FILE = {"content": {"text/plain": {"schema": {"type": "string"}}}}


class ExampleFile(BaseModel):
    part: str = Field(description="The part of `POST /jobs` that it is for.")
    name: str


class ExamplePage(BaseModel):
    items: list[ExampleFile]
    next: Next


@router.get("")
def list_example_files() -> ExamplePage:
    """An English atlas and a French catalogue, with seeds and gold."""
    names = sorted(file.name for file in EXAMPLE.iterdir())
    return ExamplePage(
        items=[ExampleFile(part=name.partition(".")[0], name=name) for name in names], next=None
    )


@router.get("/{name}", response_class=Response, responses={200: FILE, **problems(404)})
def get_example_file(name: str) -> Response:
    if name not in (file.name for file in list_example_files().items):
        raise ProblemError(404, f"The example has no file {name!r}.")
    return Response((EXAMPLE / name).read_bytes(), media_type="text/plain")
