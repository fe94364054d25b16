"""Texts as sparse TF-IDF vectors of their words, numbers, codes and character n-grams."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kgalign.arrays import Codes, Flags, Floats, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.graph.text import buffers
from kgalign.signals.literals.spelling import DIGIT, LETTER, SEPARATOR, character_class
from kgalign.threads import in_parallel

GRAM_CLASSES = ("letters", "words", "marks", "codes")
LETTERS, WORD, MARK, CODE = range(len(GRAM_CLASSES))
"""A gram's class is in its two lowest bits.

`PS-LX350` gives pairs and triples of letters, the words `ps` and `lx`, the mark `350` and the code
`pslx350`. A mark is a number, a sign or a lone letter: what tells one of a series from the next.
"""
MOST_TEXT_GRAMS, MOST_GRAMS = 320, 512
"""The most grams of one text, and of all of a node's texts together."""
SPELLED = 80
"""This many bytes of a text give character n-grams. After them, only codes do."""
CHUNK = 2048
SLOTS = 8192
"""The size of the small hash tables that hold one row's grams."""
_SPACE, _ZERO, _BASE = 32, 48, 1_000_003


class Vectors(NamedTuple):
    """Sparse rows of length 1 or 0, in which no gram repeats."""

    start: Offsets
    gram: Indices
    weight: Floats


class TextVectors(NamedTuple):
    vectors: Vectors
    length: Floats
    """(texts,) what each row was divided by. Before that, the rarest gram weighs about 1."""
    marks: Indices
    """(texts,) the number of grams of the class MARK."""


@inline
def slot_of(table: Indices, gram: int) -> int:
    """Where a hash table has the gram, or else the free slot (-1) where it would go."""
    slot = gram >> 2 & SLOTS - 1
    while table[slot] != gram and table[slot] >= 0:
        slot = slot + 1 & SLOTS - 1
    return slot


@inline
def _hashed(value: int, gram_class: int, bits: int) -> int:
    value = value * 4 + gram_class
    return (
        (value ^ value >> 29) * 0x2545F4914F6CDD1D >> 20 & (1 << bits - 2) - 1
    ) << 2 | gram_class


@inline
def _cut(data: Codes, first: int, last: int, spelled: int, bits: int, found: Indices) -> int:
    """Write one text's grams, with repeats, and give their number."""
    count = letter = run = run_length = chunk = runs = whole = 0
    two_back, one_back = 0, _SPACE
    before = kept = SEPARATOR
    chunk_has_digit = has_digit = False
    for at in range(first, last + 1):
        letter = letter << 8 | (data[at] if at < last else _SPACE)
        if at + 1 < last and data[at + 1] & 0xC0 == 0x80:
            continue
        kind, ends_chunk = character_class(letter), letter <= _SPACE and letter > 4
        if kind != before and before != SEPARATOR:
            is_mark = before == DIGIT or (run_length == 1 and run < 128)
            found[count] = _hashed(run, MARK if is_mark else WORD, bits)
            count, runs = count + 1, runs + 1
            if before == DIGIT and run_length > 3:
                found[count] = _hashed(run, CODE, bits)
                count += 1
            run = run_length = 0
        if kind != SEPARATOR:
            chunk_has_digit |= kind == DIGIT
            has_digit |= kind == DIGIT
            run_length += 1
            run = run * _BASE + letter if run or letter != _ZERO else 0
            if letter != _ZERO or kept == DIGIT:
                chunk, whole, kept = chunk * _BASE + letter, whole * _BASE + letter, kind
        # Scripts of three-byte letters mostly lack spaces, so their pairs of letters are words.
        wanted = at - first < spelled or (spelled and chunk_has_digit) or letter > 0xFFFF
        if kind != SEPARATOR or (ends_chunk and one_back != _SPACE):
            letter = _SPACE if ends_chunk else letter
            if wanted:
                found[count] = _hashed(one_back << 24 ^ letter, LETTERS, bits)
                found[count + 1] = _hashed(
                    (two_back * _BASE + one_back) << 24 ^ letter, LETTERS, bits
                )
                count += 2
            two_back, one_back = one_back, letter
        if ends_chunk:
            if runs > 1:
                found[count] = _hashed(chunk, CODE if chunk_has_digit else WORD, bits)
                count += 1
            chunk, runs, chunk_has_digit = 0, 0, False
            kept = LETTER if at < last and not 48 <= data[at + 1] <= 57 else kept
        before, letter = kind, 0
        if count > len(found) - 8:
            break
    if whole or run_length or count:
        found[count] = _hashed(whole, CODE if has_digit else WORD, bits)
        count += 1
    return count


@kernel
def _tokenise(
    offset: Offsets,
    data: Codes,
    by_letters: Flags,
    bits: int,
    table: Indices,
    found: Indices,
    counts: Offsets,
    grams: Indices,
) -> int:
    end = 0
    for row in range(len(counts)):
        count = _cut(data, offset[row], offset[row + 1], SPELLED * by_letters[row], bits, found)
        distinct = 0
        for place in range(count):
            slot = slot_of(table, found[place])
            if table[slot] < 0 and distinct < MOST_TEXT_GRAMS:
                table[slot] = grams[end + distinct] = found[place]
                found[distinct] = slot
                distinct += 1
        for slot in found[:distinct]:
            table[slot] = -1
        counts[row] = distinct
        end += distinct
    return end


@kernel
def _count_uses(start: Offsets, grams: Indices, uses: Floats, totals: Floats) -> None:
    for row in range(len(uses)):
        if uses[row]:
            for gram in grams[start[row] : start[row + 1]]:
                totals[gram] += uses[row]


@kernel
def _weigh(texts: TextVectors, rarity: Floats) -> None:
    start, grams, weight = texts.vectors
    for row in range(len(start) - 1):
        square = np.float32(0)
        for at in range(start[row], start[row + 1]):
            weight[at] = rarity[grams[at]]
            texts.marks[row] += grams[at] & 3 == MARK
        for at in range(start[row], start[row + 1]):
            square += weight[at] ** 2
        texts.length[row] = np.sqrt(square)
        for at in range(start[row], start[row + 1]):
            weight[at] /= texts.length[row]


def vectorise(
    spellings: pa.Array, by_letters: Flags, uses: Floats, nodes: int
) -> tuple[TextVectors, Flags]:
    """Give each text's vector, and for each gram whether both graphs have it.

    `uses` is (2, texts): how many of each graph's nodes have the text, out of `nodes` in all. Only
    the texts flagged `by_letters` give character n-grams.
    """
    offset, data = buffers(spellings)
    data, rows = np.require(data, requirements="W"), len(spellings)
    bits = min(max(20, (32 * rows).bit_length()), 25)

    def chunk(first: int) -> tuple[Offsets, Indices]:
        part = offset[first : first + CHUNK + 1]
        counts, grams = (
            np.empty(len(part) - 1, np.int64),
            np.empty(CHUNK * MOST_TEXT_GRAMS, np.int32),
        )
        work = np.full(SLOTS, -1, np.int32), np.empty(3 * MOST_TEXT_GRAMS, np.int32)
        end = _tokenise(part, data, by_letters[first:], bits, *work, counts, grams)
        return counts, grams[:end].copy()

    chunks = in_parallel(chunk, range(0, rows + 1, CHUNK))
    counts, grams = map(np.concatenate, zip(*chunks, strict=True))
    start, totals = np.concatenate([[0], counts.cumsum()]), np.zeros((2, 1 << bits), np.float32)
    in_parallel(lambda side: _count_uses(start, grams, uses[side], totals[side]), (0, 1))
    # Small graphs are too small a sample to tell rare from common, hence the floor on their size.
    documents = np.float32(max(nodes, 50))
    rarity = np.log1p(documents / (totals[0] + totals[1] + 1)) / np.log(documents)
    vectors = Vectors(start, grams, np.empty(len(grams), np.float32))
    texts = TextVectors(vectors, np.empty(rows, np.float32), np.zeros(rows, np.int32))
    _weigh(texts, rarity)
    return texts, (totals[0] > 0) & (totals[1] > 0)
