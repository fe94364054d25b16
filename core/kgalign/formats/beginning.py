"""Refusing a file from its beginning alone."""

from pathlib import Path
from typing import Literal

from kgalign.errors import InputError
from kgalign.formats.settings import ReadingSettings


def check_beginning(
    path: str | Path, kind: Literal["graph", "links", "ids"], part: str, settings: ReadingSettings
) -> None:
    if kind != "ids" and not Path(path).stat().st_size:
        raise InputError("The file is empty.", part=part)
