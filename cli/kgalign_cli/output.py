"""Writing a result so that a failure leaves the old file, and never half a new one."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from kgalign.errors import InputError


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file.", part="out")
    if _is_stream(out):
        return
    folder = out.resolve().parent
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.", part="out")
    if not os.access(folder, os.W_OK) or (out.exists() and not os.access(out, os.W_OK)):
        raise InputError(f"There is no permission to write {out}.", part="out")
    if out.exists() and any(path.exists() and path.samefile(out) for path in inputs):
        raise InputError(f"{out} is one of the inputs, and would be overwritten.", part="out")


def write_output(out: Path, pieces: Iterable[bytes]) -> None:
    try:
        if str(out) == "-":
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.buffer.flush()
        elif _is_stream(out):
            with out.open("wb") as stream:
                stream.writelines(pieces)
        else:
            _replace(out.resolve(), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.", part="out") from None


def _is_stream(out: Path) -> bool:
    return str(out) == "-" or (out.exists() and not out.is_file())


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    partial = path.with_name(f".kgalign-{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.writelines(pieces)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
