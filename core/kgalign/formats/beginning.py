"""Refusing a file from its beginning alone."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from kgalign.formats.file import BeginningEndsError, File
from kgalign.formats.graphs import GraphReader
from kgalign.formats.links.lists import ids_from, links_from
from kgalign.formats.opening import blaming
from kgalign.formats.settings import ReadingSettings


def check_beginning(
    path: str | Path, kind: Literal["graph", "links", "ids"], part: str, settings: ReadingSettings
) -> None:
    """Runs the real reader and stops it early, so it refuses nothing that would have been read."""
    readers = {"graph": GraphReader(settings).read, "links": links_from, "ids": ids_from}
    with blaming(part, Path(path).name), suppress(BeginningEndsError):
        readers[kind](File(path, settings.of_file(Path(path).name), beginning_only=True))
