"""The files of a folder or a zip. A zip is never unpacked, so its names never become paths."""

import codecs
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError, LimitError
from kgalign.graph.text import TEXT, text

PART = "dataset"
MOST_FILES = 20_000
MOST_EXPANSION, SMALL = 200, 1 << 24
"""Text shrinks about twentyfold. Files that grow more than this, beyond a small size, are bombs."""


class Files:
    """`names` are relative, with forward slashes."""

    def __init__(self, path: Path, archive: zipfile.ZipFile | None, most_bytes: int) -> None:
        self._path, self._archive, self._most_bytes, self._bytes = path, archive, most_bytes, 0
        if archive is None:
            found = (file for file in path.rglob("*") if file.is_file())
            self._members = {}
            names = [file.relative_to(path).as_posix() for file in found]
        else:
            if len(archive.infolist()) > MOST_FILES:
                raise LimitError(f"The zip has more than {MOST_FILES:,} files.", part=PART)
            self._members = {m.filename.replace("\\", "/"): m for m in archive.infolist()}
            names = [name for name in self._members if not name.endswith("/")]
        self.names = {name for name in names if "__MACOSX" not in PurePosixPath(name).parts}

    def columns(self, name: str, width: int) -> list[pa.Array]:
        """The first columns of a tab-separated file. The last of them keeps any further tabs."""
        lines = self.lines(name)
        filled = pc.not_equal(lines, "")
        cells = pc.split_pattern(lines, "\t", max_splits=width - 1)
        short = pc.index(pc.and_(filled, pc.less(pc.list_value_length(cells), width)), True).as_py()
        if short >= 0:
            cause = f"{name} should have {width} columns, separated by tabs."
            raise InputError(cause, part=PART, line=short + 1)
        cells = cells.filter(filled)
        return [text(pc.utf8_trim_whitespace(pc.list_element(cells, i))) for i in range(width)]

    def lines(self, name: str) -> pa.Array:
        """Every line, without the spaces and carriage returns around it."""
        try:
            with self._open(name) as (file, size):
                content = file.read(size).removeprefix(codecs.BOM_UTF8)
            whole = pa.array([content], pa.large_binary()).cast(TEXT)
        except pa.ArrowInvalid:
            raise InputError(f"{name} is not UTF-8 text.", part=PART) from None
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            raise InputError(f"{name} cannot be read: {error}.", part=PART) from None
        return pc.utf8_trim(pc.split_pattern(whole, "\n").flatten(), " \r")

    @contextmanager
    def _open(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        if name not in self.names:
            raise InputError(f"{name} is missing.", part=PART)
        member = self._members.get(name)
        size = member.file_size if member else (self._path / name).stat().st_size
        self._bytes += size
        if self._bytes > self._most_bytes:
            raise LimitError(f"The files hold more than {self._most_bytes:,} bytes.", part=PART)
        if member is None or self._archive is None:
            with (self._path / name).open("rb") as file:
                yield file, size
            return
        if self._bytes > max(SMALL, MOST_EXPANSION * self._path.stat().st_size):
            raise LimitError(f"The zip grows more than {MOST_EXPANSION}-fold.", part=PART)
        # zipfile stops these two at the size asked for, whatever the member really holds.
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not plain or member.flag_bits & 1:
            cause = f"{name} is encrypted or unusually compressed. Zip it again with deflate."
            raise InputError(cause, part=PART)
        with self._archive.open(member) as stream:
            yield stream, size


@contextmanager
def opened(path: Path, most_bytes: int) -> Iterator[Files]:
    if path.is_dir():
        yield Files(path, None, most_bytes)
        return
    try:
        archive = zipfile.ZipFile(path)
    except FileNotFoundError:
        raise InputError(f"There is no folder or file {path}.", part=PART) from None
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise InputError("This is neither a folder nor a whole zip file.", part=PART) from None
    with archive:
        yield Files(path, archive, most_bytes)
