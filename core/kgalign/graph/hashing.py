"""64-bit hashes of text that are the same in every process, and need no compiler."""

import numpy as np
import pyarrow as pa

from kgalign.arrays import Codes, Hashes
from kgalign.graph.text import buffers

BLOCK = 65_536
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
KEEP_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def mix(values: Hashes) -> Hashes:
    """SplitMix64's finaliser: one-to-one, and every bit affects every other."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def hash_texts(texts: pa.Array) -> Hashes:
    """(texts,) for a `large_string` array."""
    blocks = [_hash_block(texts[first : first + BLOCK]) for first in range(0, len(texts), BLOCK)]
    return np.concatenate(blocks) if blocks else np.empty(0, np.uint64)


def words_at(data: Codes) -> Hashes:
    """A view of the 8 bytes that begin at each byte but the last 7."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=(1,))


def _hash_block(texts: pa.Array) -> Hashes:
    """Cut each text into 8-byte words, and sum a hash of each word and its place."""
    offsets, data = buffers(texts)
    word_at = words_at(np.concatenate([data, np.zeros(8, np.uint8)]))
    lengths = np.diff(offsets)
    counts = lengths // 8 + 1
    ends = np.cumsum(counts)
    starts = ends - counts
    places = np.arange(ends[-1]) - np.repeat(starts, counts)
    words = word_at[np.repeat(offsets[:-1], counts) + 8 * places]
    words[ends - 1] &= KEEP_BYTES[lengths % 8]
    terms = mix(words ^ mix((places + 1).view(np.uint64) * GOLDEN))
    return mix(np.add.reduceat(terms, starts) + lengths.view(np.uint64))
