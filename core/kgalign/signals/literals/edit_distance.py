"""The edit distance of two short texts, with a swap of neighbouring letters counted as one edit.

It is computed a whole column of the usual table at a time, in the bits of one integer (Myers's
method, with Hyyrö's extension to swaps).
"""

import numpy as np

from kgalign.arrays import Codes, Hashes
from kgalign.compute import inline

LONGEST = 64
"""The most bytes that the first text may have."""
_ONE = np.uint64(1)


@inline
def note_letters(letters: Codes, places: Hashes, present: bool) -> None:
    """Fill in, or clear again, the (256,) bit masks of the places where a text has each byte."""
    for place in range(min(len(letters), LONGEST)):
        bit = _ONE << np.uint64(place)
        places[letters[place]] = places[letters[place]] | bit if present else np.uint64(0)


@inline
def edit_distance(places: Hashes, length: int, other: Codes) -> int:
    """Compare the text of `length` bytes whose letters are noted in `places` with another."""
    rising, falling, diagonal, before = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    last, distance = _ONE << np.uint64(length - 1), length
    for letter in other:
        equal = places[letter]
        swapped = (~diagonal & equal) << _ONE & before
        diagonal = ((equal & rising) + rising ^ rising) | equal | falling | swapped
        up, down = falling | ~(diagonal | rising), diagonal & rising
        distance += int(up & last != 0) - int(down & last != 0)
        up = up << _ONE | _ONE
        rising, falling, before = down << _ONE | ~(diagonal | up), up & diagonal, equal
    return distance
