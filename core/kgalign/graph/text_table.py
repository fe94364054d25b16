"""A hash table of texts that lasts from one batch to the next, as Arrow's does not."""

import secrets

import numpy as np
import pyarrow as pa

from kgalign.arrays import Codes, Hashes, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.graph.hashing import GOLDEN, KEEP_BYTES, words_at
from kgalign.graph.text import TEXT, buffers

RUN = 128
PADDING = 16
HALF = np.uint64(32)
LOW = np.uint64(0xFFFFFFFF)


@inline
def _word(words: Hashes, start: int, length: int, place: int) -> np.uint64:
    return np.uint64(words[start + place] & KEEP_BYTES[min(length - place, 8)])


@kernel
def _hash(offsets: Offsets, words: Hashes, salt: np.uint64, hashes: Hashes) -> None:
    for row in range(len(hashes)):
        length = offsets[row + 1] - offsets[row]
        state = salt + np.uint64(length) * GOLDEN
        for place in range(0, length, 8):
            state = (state ^ _word(words, offsets[row], length, place)) * GOLDEN
            state = (state ^ (state >> HALF)) * GOLDEN
            state ^= state >> HALF
        hashes[row] = state


@kernel
def _number(
    offsets: Offsets,
    words: Hashes,
    hashes: Hashes,
    slots: Hashes,
    kept_offsets: Offsets,
    kept_words: Hashes,
    count: int,
    numbers: Indices,
) -> int:
    """A slot holds the top half of a hash and a number plus 1. Returns the new count."""
    mask = np.uint64(len(slots) - 1)
    for first in range(0, len(hashes), RUN):
        last = min(first + RUN, len(hashes))
        # These loops only warm the cache: their reads overlap, where the search's would queue.
        for row in range(first, last):
            numbers[row] = np.maximum(np.int64(slots[hashes[row] & mask] & LOW) - 1, 0)
        for row in range(first, last):
            numbers[row] = kept_words[kept_offsets[numbers[row]]] & np.uint64(1)
        for row in range(first, last):
            start, length = offsets[row], offsets[row + 1] - offsets[row]
            at, tag = hashes[row] & mask, hashes[row] & ~LOW
            while slots[at]:
                number = np.int64(slots[at] & LOW) - 1
                same = slots[at] & ~LOW == tag
                if same and kept_offsets[number + 1] - kept_offsets[number] == length:
                    for place in range(0, length, 8):
                        kept = _word(kept_words, kept_offsets[number], length, place)
                        same &= kept == _word(words, start, length, place)
                    if same:
                        break
                at = (at + np.uint64(1)) & mask
            if not slots[at]:
                number, count = np.int64(count), count + 1
                slots[at] = tag | np.uint64(count)
                for place in range(0, length, 8):
                    kept_words[kept_offsets[number] + place] = words[start + place]
                kept_offsets[count] = kept_offsets[number] + length
            numbers[row] = number
    return count


class TextTable:
    """Numbers texts in order of first appearance."""

    _count: int
    _slots: Hashes
    _offsets: Offsets
    _data: Codes

    def __init__(self) -> None:
        self._salt = np.uint64(secrets.randbits(64))  # The numbers do not depend on it.
        self._clear(1, 0)

    def number(self, texts: pa.Array) -> Indices:
        offsets, data = buffers(texts)
        rows, size = self._count + len(texts), int(self._offsets[self._count]) + len(data)
        if rows >= len(self._offsets):
            known = self.texts()
            self._clear(2 * rows, 2 * size)
            self.number(known)
        elif size + PADDING > len(self._data):
            used = self._data[: size - len(data)]
            self._data = np.zeros(2 * size + PADDING, np.uint8)
            self._data[: len(used)] = used
        words = words_at(np.concatenate([data, np.zeros(PADDING, np.uint8)]))
        hashes, numbers = np.empty(len(texts), np.uint64), np.empty(len(texts), np.int32)
        _hash(offsets, words, self._salt, hashes)
        kept = self._slots, self._offsets, words_at(self._data), self._count
        self._count = _number(offsets, words, hashes, *kept, numbers)
        return numbers

    def texts(self) -> pa.Array:
        """Not copied: the room beyond them was never written, so it takes no memory."""
        offsets = self._offsets[: self._count + 1]
        pieces = map(pa.py_buffer, (offsets, self._data[: offsets[-1]]))
        return pa.Array.from_buffers(TEXT, self._count, [None, *pieces])

    def _clear(self, rows: int, size: int) -> None:
        self._count = 0
        self._slots = np.zeros(1 << (3 * rows // 2).bit_length(), np.uint64)
        self._offsets = np.zeros(rows + 1, np.int64)
        self._data = np.zeros(size + PADDING, np.uint8)
