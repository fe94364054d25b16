"""One spelling for texts that say the same, whatever their case, accents, script or numerals."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from kgalign.arrays import Codes, Offsets
from kgalign.compute import inline, kernel
from kgalign.graph.text import TEXT, buffers, text

FOREIGN_LETTER = r"[^\PL\p{Latin}]"
EAST_ASIAN_LETTER = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"
MINUS, POINT, PLUS, SHARP = "\x01\x02\x03\x04"
"""Punctuation that has a meaning is spelled with these characters, which count as digits."""
SEPARATOR, DIGIT, LETTER = range(3)

_SIGNS = (
    (r"(^|[\s(])-(\d)", rf"\1{MINUS}\2"),
    (r"(\d)\.(\d+)\.(\d)", r"\1-\2-\3"),
    (r"(\d)\.(\d)", rf"\1{POINT}\2"),
    (r"((?:^|\s)[a-z]{1,3})\+\+", rf"\1{PLUS}{PLUS}"),
    (r"((?:^|\s)[a-z]{1,3})\+([\s),]|$)", rf"\1{PLUS}\2"),
    (r"((?:^|\s)[a-z]{1,3})-([\s),]|$)", rf"\1{MINUS}\2"),
    (r"((?:^|\s)[a-g])#", rf"\1{SHARP}"),
)
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40)}
_NUMBERED = r"type|part|vol\.?|volume|phase|class|grade|stage|book|chapter|mark|mk|level|no\.?"
_NUMERAL = rf"\S\s([ivx]{{2,7}}\b|[ivx]\s*($|[(:,]))|\b({_NUMBERED})\s[ivx]\b"


def share_matching(texts: pa.Array, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(texts, pattern)).as_py() or 0)


def _folded(values: list[str], *, keep_east_asian: bool) -> list[str]:
    letters = text(sorted(set("".join(values))))
    if keep_east_asian:
        letters = letters.filter(pc.invert(pc.match_substring_regex(letters, EAST_ASIAN_LETTER)))
    table = {ord(letter): anyascii(letter).lower() for letter in letters.to_pylist()}
    return [value.translate(table) for value in values]


def _with_arabic_numerals(value: str) -> str:
    """A first word is left alone, since Xi, Vi and I begin more names than numerals do."""
    first, *words = value.split()
    bare = (word.rstrip(".,:;)") for word in words)
    pieces = (_ROMAN.get(b, b) + word[len(b) :] for b, word in zip(bare, words, strict=True))
    return " ".join([first, *pieces])


def spelled(texts: pa.Array, *, keep_east_asian: bool) -> pa.Array:
    """Rewrite lower-case texts in ASCII, with Arabic numerals and with their signs marked.

    Chinese, Japanese and Korean lose much in transliteration, so they can be kept as they are.
    """
    foreign = pc.invert(pc.string_is_ascii(texts))
    folded = _folded(texts.filter(foreign).to_pylist(), keep_east_asian=keep_east_asian)
    texts = pc.replace_with_mask(texts, foreign, text(folded))

    numbered = pc.match_substring_regex(texts, _NUMERAL)
    rewritten = map(_with_arabic_numerals, texts.filter(numbered).to_pylist())
    texts = pc.replace_with_mask(texts, numbered, text(rewritten))

    signed = pc.match_substring_regex(texts, "|".join(pattern for pattern, _ in _SIGNS))
    marked = texts.filter(signed)
    for pattern, replacement in _SIGNS:
        marked = pc.replace_substring_regex(marked, pattern, replacement)
    return pc.replace_with_mask(texts, signed, marked)


@inline
def character_class(code: int) -> int:
    if 48 <= code <= 57 or 1 <= code <= 4:
        return DIGIT
    return LETTER if 97 <= code <= 122 or code >= 128 else SEPARATOR


@kernel
def _squash(start: Offsets, data: Codes, new_start: Offsets, new_data: Codes) -> None:
    end = 0
    for row in range(len(start) - 1):
        first, leading_zero = end, False
        for code in data[start[row] : start[row + 1]]:
            kind = character_class(code)
            if kind == SEPARATOR:
                continue
            end -= leading_zero and 48 <= code <= 57
            in_number = end > first and character_class(new_data[end - 1]) == DIGIT
            leading_zero = code == 48 and not in_number
            new_data[end] = code
            end += 1
        new_start[row + 1] = end


def squashed(spellings: pa.Array) -> pa.Array:
    """Drop the separators and leading zeros, so that `AB-007` and `ab7` are equal."""
    start, data = buffers(spellings)
    new_start, new_data = np.zeros_like(start), np.empty_like(data)
    _squash(start, np.require(data, requirements="W"), new_start, new_data)
    parts = [None, pa.py_buffer(new_start), pa.py_buffer(new_data[: new_start[-1]])]
    return pa.Array.from_buffers(TEXT, len(spellings), parts)
