"""A user's file as a stream of UTF-8, whatever its compression and stated encoding."""

import codecs
import lzma
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgalign.errors import InputError, LimitError
from kgalign.formats import limits
from kgalign.formats.settings import ReadingSettings
from kgalign.graph.report import FileReport, SkippedLine

HEAD_BYTES = 64 << 10
CHUNK_BYTES = 4 << 20
SKIPPED_SHOWN = 5
COMPRESSIONS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "xz": rb"\xfd7zXZ",
}
RETURNS_END_LINES = re.compile(rb"[^\r\n]*+\r(?=[^\n])([^\n]*+\Z|[^\r]*+\r(?!\n))")
"""As Excel for the Mac may save them, with newlines only inside cells."""
XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


class BeginningEndsError(Exception):
    """Reading went past the beginning of a file of which no more was wanted."""


class File:
    def __init__(
        self,
        path: str | Path,
        settings: ReadingSettings,
        *,
        beginning_only: bool = False,
        most_bytes: int | None = None,
    ) -> None:
        """`most_bytes` limits the unpacked size whatever the size of the file."""
        self.most_bytes = most_bytes
        self.path, self.settings, self.beginning_only = Path(path), settings, beginning_only
        try:
            if self.path.exists() and not self.path.is_file():
                raise InputError(f"{path} is a folder or a pipe. Name a file.")
            with self.path.open("rb") as file:
                self.magic = file.read(16)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        packed = next((c for c, magic in COMPRESSIONS.items() if re.match(magic, self.magic)), None)
        self.report = FileReport(name=self.path.name, format="", compression=packed)
        self.warnings: list[str] = []

    @cached_property
    def raw_head(self) -> bytes:
        with closing(self._unpacked()) as chunks:
            return next(chunks, b"")

    @cached_property
    def head(self) -> bytes:
        """The beginning, as UTF-8. It may end in mid-line."""
        return next(self.chunks(), b"")

    def check_unpacked(self, size: int, packed: int | None = None) -> None:
        """`packed` is how much of the file gave that size, if not all of it."""
        self._check(size, limits.UNPACKED_BYTES, packed or self._size, "Send it unpacked.")

    def check_cells(self, size: int) -> None:
        """`size` is that of the cells' texts, with each repeat of a text counted."""
        advice = "Drop the columns that repeat a long text, or send it as CSV."
        self._check(size, limits.REPEATED_BYTES, self._size, advice)

    @property
    def most_cell_bytes(self) -> int:
        allowed = max(limits.REPEATED_BYTES, limits.UNPACKED_RATIO * self._size)
        return min(allowed, self.most_bytes or allowed)

    @cached_property
    def _size(self) -> int:
        return self.path.stat().st_size

    def _check(self, size: int, allowed: int, packed: int, advice: str) -> None:
        if self.most_bytes is not None and size > self.most_bytes:
            raise LimitError(f"The file holds more than {self.most_bytes >> 20} MiB.")
        if size > max(allowed, limits.UNPACKED_RATIO * packed):
            raise LimitError(
                f"The file unpacks to over {limits.UNPACKED_RATIO} times its size, which is the"
                f" limit. {advice}"
            )

    def chunks(self) -> Iterator[bytes]:
        """The text, without a byte-order mark."""
        encoding = self._encoding()
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        doubted = not encoding.startswith("utf")
        for number, chunk in enumerate(self._unpacked()):
            if doubted and not chunk.isascii():
                _refuse_utf8(chunk, encoding)
                doubted = False
            if encoding != "utf-8" or decoder.getstate()[0] or not chunk.isascii():
                chunk = _decoded(decoder, chunk, encoding, line).encode(errors="replace")
            if number == 0 and chunk.count(0) > len(chunk) // 8:
                raise InputError("This is not text, or it is UTF-16 and needs encoding=utf-16-le.")
            yield chunk if number else chunk.removeprefix(codecs.BOM_UTF8)
            line += count_lines(chunk)
        _decoded(decoder, b"", encoding, line)

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first line."""
        line, rest = 1, b""
        returns_only = RETURNS_END_LINES.match(self.head)
        for chunk in self.chunks():
            data = rest + (chunk.replace(b"\r", b"\n") if returns_only else chunk)
            if len(data) > limits.LINE_BYTES and data.find(b"\n", 0, limits.LINE_BYTES + 1) < 0:
                cause = f"A line is over the limit of {limits.LINE_BYTES >> 20} MiB."
                raise LimitError(cause, line=line)
            end = data.rfind(b"\n") + 1
            block, rest = data[:end], data[end:]
            if block:
                yield line, block
                line += count_lines(block)
        if rest:
            yield line, rest + b"\n"

    def _encoding(self) -> str:
        declared = XML_ENCODING.match(self.raw_head)
        if self.settings.encoding or not declared:
            return self.settings.encoding or "utf-8"
        try:
            return ReadingSettings(encoding=declared[1].decode()).encoding or "utf-8"
        except ValueError:
            raise InputError("The XML declares an unknown encoding. Set `encoding`.") from None

    def _unpacked(self) -> Generator[bytes, None, None]:
        packed, size = self.report.compression, 0
        try:
            with (
                self.path.open("rb") if packed == "xz" else pa.input_stream(self.path, None) as raw,
                lzma.open(raw) if packed == "xz" else pa.input_stream(raw, packed) as stream,
            ):
                while chunk := stream.read(CHUNK_BYTES if size else HEAD_BYTES):
                    if size and self.beginning_only:
                        raise BeginningEndsError
                    size += len(chunk)
                    self.check_unpacked(size, raw.tell())
                    yield chunk
        except (OSError, EOFError, lzma.LZMAError) as error:
            raise InputError(f"The file is truncated or damaged ({error}).") from None


def bad_line(report: FileReport, settings: ReadingSettings, line: int | None, cause: str) -> None:
    """Refuse the file, or note the line if the user asked for that."""
    if not settings.skip_bad_lines:
        raise InputError(f"{cause}. Set skip_bad_lines=true to leave such lines out.", line=line)
    report.skipped += 1
    if len(report.skipped_lines) < SKIPPED_SHOWN:
        report.skipped_lines.append(SkippedLine(line=line, cause=cause))


def count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _decoded(decoder: codecs.IncrementalDecoder, chunk: bytes, encoding: str, line: int) -> str:
    try:
        return decoder.decode(chunk, final=not chunk)
    except UnicodeError as error:
        raise InputError(
            f"The text is not {encoding.upper()}. Set `encoding` to what it is, such as cp1252"
            " or utf-16."
            if chunk
            else "The file ends in mid-character: it is truncated, or needs `encoding` set.",
            line=line + chunk.count(b"\n", 0, getattr(error, "start", 0)),
        ) from None


def _refuse_utf8(chunk: bytes, encoding: str) -> None:
    """A one-byte encoding takes any bytes, so a setting meant for another file would garble."""
    with suppress(UnicodeDecodeError):
        if not codecs.getincrementaldecoder("utf-8")().decode(chunk).isascii():
            raise InputError(
                f"The text is UTF-8, not {encoding}. Set the encoding only for the part that"
                f" needs it, as in source.encoding={encoding}."
            )
