"""Texts as sparse TF-IDF vectors of their words and character n-grams."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kgalign.arrays import Codes, Floats, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.graph.text import buffers
from kgalign.packed import run_starts
from kgalign.sorting import offsets
from kgalign.threads import in_parallel

MOST_GRAMS = 256
SPELLED = 80
"""Bytes of a text that give character n-grams. Words come from all of it."""
CHUNK = 2048
_SPACE = 32


class Vectors(NamedTuple):
    """Rows of length 1 or 0."""

    start: Offsets
    gram: Indices
    """Hashed, ascending in each row."""
    weight: Floats


@inline
def _key(row: int, value: int, bits: int, depth: int) -> np.int64:
    gram = (value ^ value >> 29) * 0x2545F4914F6CDD1D >> 20 & (1 << bits) - 1
    return (np.int64(row) << bits | gram) << 2 | depth


@kernel
def _emit(
    start: Offsets,
    texts: Indices,
    depth: Indices,
    offset: Offsets,
    data: Codes,
    spelled: int,
    bits: int,
    keys: Offsets,
) -> int:
    count = 0
    for row in range(len(start) - 1):
        limit = count + MOST_GRAMS - 4
        for item in range(start[row], start[row + 1]):
            first, last = offset[texts[item]], offset[texts[item] + 1]
            two_back, one_back, letter, word, whole = 0, _SPACE, 0, 0, 1
            for at in range(first, last + (last > first)):
                letter = letter << 8 | (data[at] if at < last else _SPACE)
                if at + 1 < last and data[at + 1] & 0xC0 == 0x80:
                    continue
                if count >= limit:
                    break
                whole = whole * 1_000_003 + letter
                # Scripts of three-byte letters mostly lack spaces, so their letter pairs are words.
                if at - first < spelled or letter > 0xFFFF:
                    keys[count] = _key(row, one_back << 32 | letter, bits, depth[item])
                    count += 1
                if at - first < spelled and two_back:
                    triple = (two_back * 1_000_003 + one_back << 32 | letter) + 1
                    keys[count] = _key(row, triple, bits, depth[item])
                    count += 1
                if letter == _SPACE:
                    keys[count] = _key(row, ~word, bits, depth[item])
                    count, word = count + 1, 0
                else:
                    word = word * 1_000_003 + letter
                if at == last:
                    keys[count] = _key(row, whole, bits, depth[item])
                    count += 1
                two_back, one_back, letter = one_back, letter, 0
    return count


@kernel
def _weigh(vectors: Vectors, documents: np.float32, rarity: Floats) -> None:
    """`rarity` is working space, and comes filled with ones."""
    for gram in vectors.gram:
        rarity[gram] += 1
    for gram in range(len(rarity)):
        if rarity[gram] > 1:
            rarity[gram] = np.log(documents / rarity[gram])
    for row in range(len(vectors.start) - 1):
        square = np.float32(0)
        for at in range(vectors.start[row], vectors.start[row + 1]):
            vectors.weight[at] *= rarity[vectors.gram[at]]
            square += vectors.weight[at] ** 2
        for at in range(vectors.start[row], vectors.start[row + 1]):
            vectors.weight[at] /= np.sqrt(square)


def vectorise(
    spellings: pa.Array, start: Offsets, texts: Indices, depth: Indices, *, letters: bool
) -> Vectors:
    """Row i is made of `spellings` number texts[start[i]:start[i + 1]], halved for each `depth`."""
    offset, data = buffers(spellings)
    data, rows = np.require(data, requirements="W"), len(start) - 1
    bits = min(max(18, (16 * len(texts)).bit_length()), 25)

    def chunk(first: int) -> tuple[Offsets, Indices, Floats]:
        part = start[first : first + CHUNK + 1]
        keys = np.empty(len(part) * MOST_GRAMS, np.int64)
        keys = keys[: _emit(part, texts, depth, offset, data, SPELLED * letters, bits, keys)]
        keys.sort()
        keys = keys.take(run_starts(keys >> 2))
        counts = np.diff(offsets((keys >> bits + 2).astype(np.int32), len(part) - 1))
        weights = np.array([1, 0.5, 0.3, 0.2], np.float32).take(keys & 3)
        return counts, (keys >> 2 & (1 << bits) - 1).astype(np.int32), weights

    counts, gram, weight = map(
        np.concatenate, zip(*in_parallel(chunk, range(0, rows + 1, CHUNK)), strict=True)
    )
    vectors = Vectors(np.concatenate([[0], counts.cumsum()]), gram, weight)
    # Small graphs are too small a sample to tell rare from common, hence the floor on their size.
    documents = np.float32(max(int(np.count_nonzero(counts)), 50) + 2)
    _weigh(vectors, documents, np.ones(1 << bits, np.float32))
    return vectors
