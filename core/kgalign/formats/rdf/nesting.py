"""Refusing deep nesting before it reaches a parser that recurses."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from kgalign.errors import LimitError
from kgalign.formats import limits

TRIPLE_TERM = re.compile(rb"<<\(|\)>>")
ESCAPE = re.compile(rb"\\.", re.DOTALL)
JSON_STEPS = np.zeros(256, np.int8)
JSON_STEPS[list(b"[{")], JSON_STEPS[list(b"]}")] = 1, -1
JSON_OTHERS = bytes(set(range(256)) - set(b'[]{}"'))


def check_depth(depth: int, line: int | None = None) -> None:
    if depth > limits.NESTING:
        raise LimitError(
            f"The file nests over {limits.NESTING} deep, which is the limit.", line=line
        )


def check_triple_terms(blocks: Iterable[bytes]) -> Iterator[bytes]:
    depth = 0
    for block in blocks:
        if depth or b"<<(" in block:
            for mark in TRIPLE_TERM.findall(block):
                depth = max(0, depth + (1 if mark == b"<<(" else -1))
                check_depth(depth)
        yield block


def check_json(chunks: Iterable[bytes]) -> Iterator[bytes]:
    depth, quotes, escape = 0, 0, b""
    for chunk in chunks:
        unescaped = ESCAPE.sub(b"", escape + chunk)
        escape = b"\\" if unescaped.endswith(b"\\") else b""
        if len(marks := np.frombuffer(unescaped.translate(None, JSON_OTHERS), np.uint8)):
            seen = quotes + np.cumsum(marks == ord('"'))
            depths = depth + np.cumsum(JSON_STEPS[marks] * (seen % 2 == 0))
            check_depth(int(depths.max()))
            depth, quotes = int(depths[-1]), int(seen[-1])
        yield chunk
