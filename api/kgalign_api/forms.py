"""Multipart forms: one statement of their parts both reads them and describes them in OpenAPI."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from fastapi import Request
from starlette.datastructures import UploadFile

from kgalign.errors import InputError, LimitError
from kgalign.settings import nearest
from kgalign.store.uploads import Upload

MAX_FILES = 100
MAX_TEXT = 2**20

_FILE = {"type": "string", "format": "binary"}
_SCHEMAS: dict[str, dict[str, Any]] = {
    "file": _FILE,
    "files": {"type": "array", "items": _FILE},
    "text": {"type": "string"},
}


@dataclass(frozen=True)
class Part:
    kind: Literal["file", "files", "text"]
    description: str
    required: bool = False


@dataclass(frozen=True)
class Form:
    uploads: list[Upload] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)

    def has(self, part: str) -> bool:
        return part in self.texts or any(upload.part == part for upload in self.uploads)

    @property
    def config(self) -> dict[str, Any]:
        try:
            values = json.loads(self.texts.get("config", "{}"))
            # JSON can spell halves of characters, which nothing could store or show.
            json.dumps(values, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not JSON: {error}.", part="config") from None
        if not isinstance(values, dict):
            raise InputError('Give a JSON object, such as {"top_k": 5}.', part="config")
        return values


def request_body(parts: Mapping[str, Part]) -> dict[str, Any]:
    """For a route's `openapi_extra`."""
    schema = {
        "title": "Form",
        "type": "object",
        "properties": {
            n: _SCHEMAS[p.kind] | {"description": p.description} for n, p in parts.items()
        },
        "required": [name for name, part in parts.items() if part.required],
        "additionalProperties": False,
    }
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


@asynccontextmanager
async def read_form(request: Request, parts: Mapping[str, Part]) -> AsyncIterator[Form]:
    form = Form()
    async with request.form(max_files=MAX_FILES, max_fields=20, max_part_size=MAX_TEXT) as given:
        for name, value in given.multi_items():
            if name not in parts:
                raise InputError(f"There is no such part. {nearest(name, list(parts))}", part=name)
            # This is how a browser sends a field that was left blank.
            if value == "" or (
                isinstance(value, UploadFile) and not (value.filename or value.size)
            ):
                continue
            if parts[name].kind != "files" and form.has(name):
                raise InputError("Send this part only once.", part=name)
            if parts[name].kind == "text":
                form.texts[name] = value if isinstance(value, str) else await _text(name, value)
            elif isinstance(value, str):
                raise InputError(f"Send a file here. With curl: -F {name}=@FILE.", part=name)
            else:
                form.uploads.append(Upload(name, value.filename or name, value.file))
        for name, part in parts.items():
            if part.required and not form.has(name):
                raise InputError("Send this part, as multipart/form-data.", part=name)
        yield form


async def _text(name: str, file: UploadFile) -> str:
    if (file.size or 0) > MAX_TEXT:
        raise LimitError(f"This part is larger than the limit of {MAX_TEXT:,} bytes.", part=name)
    try:
        return (await file.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("This is not UTF-8 text.", part=name) from None
