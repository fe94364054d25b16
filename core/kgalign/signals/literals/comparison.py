"""Comparing two records: all of their text together, and then field by field.

The source's grams are put in a small hash table. One pass over a target's grams then tells how
alike each two facts are, and how much of each is found anywhere in the other record.
"""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Hashes, Indices
from kgalign.compute import ONE, ZERO, inline, kernel
from kgalign.signals.literals.corpus import Values
from kgalign.signals.literals.edit_distance import LONGEST, edit_distance, note_letters
from kgalign.signals.literals.fields import (
    COSINE_BOUNDS,
    EQUAL,
    EXTRA_MARKS,
    NEARNESS_LEVELS,
    NO_MARKS,
    ONE_EDIT,
    OTHER_MARKS,
    SAME_MARKS,
    Fields,
    FieldWeights,
)
from kgalign.signals.literals.grams import GRAM_CLASSES, MARK, SLOTS, slot_of
from kgalign.signals.literals.node_vectors import ALL, FINDABLE
from kgalign.signals.literals.records import MOST_FACTS, Records
from kgalign.signals.literals.values.value_types import COORDINATES, NUMBER
from kgalign.threads import in_parallel, shares

_OF_A_CLASS = ("shared", "source_share", "target_share", "source_unshared", "target_unshared")
RECORD_FEATURES = tuple(f"{kind}_{name}" for kind in GRAM_CLASSES for name in _OF_A_CLASS)
MEASURES = (
    "compared",
    "weight",
    "cosine",
    "edit_likeness",
    "rarity",
    "nearness",
    "other_marks",
    "source_given",
    "source_found",
    "target_given",
    "target_found",
    "level",
    "nearness_level",
    "marks",
    "distance",
)
"""What is measured of a field. `found` is the share of a value that the other record has."""
COMPARED, WEIGHT, COSINE, EDIT_LIKENESS, RARITY, NEARNESS, HAS_OTHER_MARKS = range(7)
SOURCE_GIVEN, SOURCE_FOUND, TARGET_GIVEN, TARGET_FOUND = range(7, 11)
LEVEL, NEARNESS_LEVEL, MARKS, DISTANCE = range(11, 15)
MOST_ENTRIES = SLOTS // 4
"""The most grams of a source record that are looked for. This bounds the work on one pair."""
FOUND = np.float32(0.9)
"""A value is in the other record if this share of it is."""


class Compared(NamedTuple):
    """All that two records are compared by."""

    source: Records
    target: Records
    values: Values
    totals: Floats
    fields: Fields
    weights: FieldWeights


class Workspace(NamedTuple):
    """One thread's working space. An *entry* is a gram of one of the source record's facts."""

    table: Indices
    """(SLOTS,) grams."""
    head: Indices
    """(SLOTS,) the gram's latest entry."""
    slot: Indices
    """(MOST_ENTRIES,)"""
    earlier: Indices
    """(MOST_ENTRIES,) the entry of the same gram before this one, or -1."""
    fact: Indices
    seen: Indices
    """(MOST_ENTRIES,) the last pair whose target had the gram."""
    weight: Floats
    cosine: Floats
    """(target facts, source facts)"""
    marks: Floats
    """(target facts, source facts) the number of shared marks."""
    found: Floats
    """(2, facts) the share of each source fact and each target fact that the other record has."""
    places: Hashes
    """(source facts, 256) for `edit_distance`."""
    first_fact: Indices
    """(2, paths) each record's first fact with the path, counted from 1, or 0."""


def workspace(given: Compared) -> Workspace:
    paths = max(len(given.source.depth), len(given.target.depth))
    table, head = np.full((2, SLOTS), -1, np.int32)
    slot, earlier, fact, seen = np.zeros((4, MOST_ENTRIES), np.int32)
    cosine, marks = np.zeros((2, MOST_FACTS, MOST_FACTS), np.float32)
    weight, found = np.zeros(MOST_ENTRIES, np.float32), np.zeros((2, MOST_FACTS), np.float32)
    places, first_fact = np.zeros((MOST_FACTS, 256), np.uint64), np.zeros((2, paths), np.int32)
    entries = slot, earlier, fact, seen, weight
    return Workspace(table, head, *entries, cosine, marks, found, places, first_fact)


@inline
def _note_paths(records: Records, node: int, first_fact: Indices, present: bool) -> None:
    for fact in range(records.start[node + 1] - 1, records.start[node] - 1, -1):
        first_fact[records.path[fact]] = (fact - records.start[node] + 1) * present


@inline
def _note_source(given: Compared, x: int, work: Workspace, entries: int) -> int:
    """Note a source record and give its number of entries. Given that number, forget it again."""
    values, present, count = given.values, entries < 0, 0
    start, grams, weight = values.grams.vectors
    _note_paths(given.source, x, work.first_fact[0], present)
    for entry in range(entries):
        work.table[work.slot[entry]] = work.head[work.slot[entry]] = -1
    for fact, text in enumerate(
        given.source.text[given.source.start[x] : given.source.start[x + 1]]
    ):
        letters = values.letters[values.letter_start[text] : values.letter_start[text + 1]]
        note_letters(letters, work.places[fact], present)
        for at in range(
            start[text], min(start[text + 1], start[text] + MOST_ENTRIES - count) * present
        ):
            slot = slot_of(work.table, grams[at])
            work.slot[count], work.earlier[count], work.seen[count] = slot, work.head[slot], -1
            work.fact[count], work.weight[count] = fact, weight[at]
            work.table[slot], work.head[slot] = grams[at], count
            count += 1
    return count


@inline
def _look_up_target(
    given: Compared, x: int, y: int, pair: int, work: Workspace, out: Floats
) -> None:
    """Fill in the workspace's cosines, marks and shares found, and write RECORD_FEATURES."""
    texts, width = given.values.grams, len(_OF_A_CLASS)
    start, grams, weight = texts.vectors
    facts = given.source.start[x + 1] - given.source.start[x]
    for i in range(facts):
        work.found[0, i] = 0
    for gram_class in range(len(GRAM_CLASSES)):
        out[width * gram_class] = 0
    for j, text in enumerate(given.target.text[given.target.start[y] : given.target.start[y + 1]]):
        cosine, marks, found = work.cosine[j], work.marks[j], ZERO
        for i in range(facts):
            cosine[i] = marks[i] = 0
        for at in range(start[text], start[text + 1]):
            entry = work.head[slot_of(work.table, grams[at])]
            if entry < 0:
                continue
            gram_class, is_new = grams[at] & 3, np.float32(work.seen[entry] != pair)
            work.seen[entry] = pair
            found += weight[at] * weight[at]
            out[width * gram_class] += is_new * weight[at] * texts.length[text]
            while entry >= 0:
                i, own = work.fact[entry], work.weight[entry]
                cosine[i] += own * weight[at]
                marks[i] += np.float32(gram_class == MARK)
                work.found[0, i] += is_new * own * own
                entry = work.earlier[entry]
        work.found[1, j] = found
    for gram_class in range(len(GRAM_CLASSES)):
        shared = out[width * gram_class]
        for side in range(2):
            total = given.totals[len(given.source.start) - 1 + y if side else x, :, gram_class]
            out[width * gram_class + 1 + side] = min(shared / (total[ALL] + np.float32(0.1)), ONE)
            out[width * gram_class + 3 + side] = np.log(ONE + max(total[FINDABLE] - shared, ZERO))
        out[width * gram_class] = np.log(ONE + shared)


@inline
def _is_translation(fields: Fields, source_key: int, target_key: int) -> bool:
    wanted, low, high = np.int64(source_key) << 32 | target_key, 0, len(fields.translations) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if fields.translations[middle] < wanted else (low, middle)
    return bool(fields.translations[low] == wanted)


@inline
def _unequal_level(
    values: Values, a: int, b: int, i: int, j: int, work: Workspace
) -> tuple[int, np.float32]:
    """Give the level of agreement of two different texts, and their likeness by edit distance."""
    level, likeness = 0, ZERO
    for bound in COSINE_BOUNDS:
        level += work.cosine[j, i] > bound
    length = values.letter_start[a + 1] - values.letter_start[a]
    other = values.letters[values.letter_start[b] : values.letter_start[b + 1]]
    longer = max(length, len(other))
    if 0 < length <= LONGEST and 2 * min(length, len(other)) >= longer:
        edits = edit_distance(work.places[i], length, other)
        likeness = np.float32(1 - edits / longer)
        if edits <= 1 and longer > 3:
            level = ONE_EDIT
        elif likeness > 0.6:
            level = max(level, ONE_EDIT - 2 + int(likeness > 0.78))
    # The values of swapped or merged columns are there, but somewhere else.
    if values.type[a] < NUMBER and min(length, len(other)) > 1:
        moved = int(work.found[0, i] > FOUND) + int(work.found[1, j] > FOUND)
        level = max(level, (0, ONE_EDIT - 2, ONE_EDIT)[moved])
    return level, likeness


@inline
def _compare_facts(
    given: Compared, field: int, x: int, y: int, i: int, j: int, work: Workspace, out: Floats
) -> None:
    """Measure fact i of the source against fact j of the target, if no two have weighed more."""
    source, target, values, _, fields, weights = given
    own, other = source.start[x] + i, target.start[y] + j
    a, b = source.text[own], target.text[other]
    rarity = -np.log(max(source.share[own], target.share[other]))
    equal = values.key[a] == values.key[b] or (
        fields.translates[field] and _is_translation(fields, values.key[a], values.key[b])
    )
    level, likeness = (EQUAL, ONE) if equal else _unequal_level(values, a, b, i, j, work)
    weight = weights.by_level[field, level]
    weight = max(weight + rarity, ZERO) if equal else min(weight, rarity)

    nearness, near, distance = ZERO, -1, ZERO
    if values.type[a] == values.type[b] and values.type[a] >= NUMBER:
        square = 0.0
        for axis in range(3):
            square += (values.position[a, axis] - values.position[b, axis]) ** 2
        distance = np.float32(np.sqrt(square))
        steps = -2 * np.log10(distance / fields.spread[field] + np.float32(1e-9))
        steps = min(max(steps, ZERO), np.float32(NEARNESS_LEVELS - 1))
        nearness, near = steps / np.float32(NEARNESS_LEVELS - 1), int(steps)
        if values.type[a] == COORDINATES:
            weight = weights.by_nearness[field, near]
        elif not equal:
            weight = max(weight, min(weights.by_nearness[field, near], rarity))

    # Ties go to the better agreement, which is all that counts while there are no weights yet.
    if out[COMPARED] and (weight, level + near) <= (
        out[WEIGHT],
        int(out[LEVEL] + out[NEARNESS_LEVEL]),
    ):
        return
    marks = NO_MARKS
    if values.type[a] < NUMBER and values.type[b] < NUMBER:
        own_marks, other_marks = values.grams.marks[a], values.grams.marks[b]
        lacking = int(own_marks > work.marks[j, i]) + int(other_marks > work.marks[j, i])
        if own_marks + other_marks:
            marks = SAME_MARKS if equal else (SAME_MARKS, EXTRA_MARKS, OTHER_MARKS)[lacking]
    out[COMPARED], out[WEIGHT], out[COSINE] = 1, weight, ONE if equal else work.cosine[j, i]
    out[EDIT_LIKENESS], out[RARITY], out[NEARNESS] = likeness, rarity * equal, nearness
    out[HAS_OTHER_MARKS], out[MARKS] = marks == OTHER_MARKS, marks
    out[LEVEL], out[NEARNESS_LEVEL], out[DISTANCE] = level, near, distance


@inline
def _facts_with(records: Records, node: int, path: int, first_fact: Indices) -> tuple[int, int]:
    """Give the run of a record's facts that have a path, counted from the record's first."""
    first = last = first_fact[path] - 1
    facts = records.start[node + 1] - records.start[node]
    while 0 <= last < facts and records.path[records.start[node] + last] == path:
        last += 1
    return first, last


@kernel
def compare_records(
    given: Compared,
    sources: Indices,
    targets: Indices,
    work: Workspace,
    whole: Floats,
    by_field: Floats,
) -> None:
    """Write RECORD_FEATURES to `whole`, and (pairs, fields, MEASURES) to `by_field`.

    `by_field` comes filled with zeros. It is quickest if the pairs are sorted by source.
    """
    source, target, fields, entries = given.source, given.target, given.fields, 0
    for pair in range(len(sources)):
        x, y = sources[pair], targets[pair]
        if pair == 0 or x != sources[pair - 1]:
            entries = _note_source(given, x, work, -1)
        _look_up_target(given, x, y, pair, work, whole[pair])
        _note_paths(target, y, work.first_fact[1], True)
        for field in range(len(fields.source)):
            out = by_field[pair, field]
            first, last = _facts_with(source, x, fields.source[field], work.first_fact[0])
            far, far_last = _facts_with(target, y, fields.target[field], work.first_fact[1])
            for j in range(far, far_last):
                out[TARGET_GIVEN], out[TARGET_FOUND] = 1, max(out[TARGET_FOUND], work.found[1, j])
            for i in range(first, last):
                out[SOURCE_GIVEN], out[SOURCE_FOUND] = 1, max(out[SOURCE_FOUND], work.found[0, i])
                for j in range(far, far_last):
                    _compare_facts(given, field, x, y, i, j, work, out)
        _note_paths(target, y, work.first_fact[1], False)
        if pair == len(sources) - 1 or x != sources[pair + 1]:
            _note_source(given, x, work, entries)


def measure_fields(given: Compared, sources: Indices, targets: Indices) -> Floats:
    """(pairs, fields, MEASURES) for any few pairs."""
    by_field = np.zeros((len(sources), len(given.fields.source), len(MEASURES)), np.float32)
    whole = np.empty((len(sources), len(RECORD_FEATURES)), np.float32)
    xs, ys = (np.ascontiguousarray(nodes, np.int32) for nodes in (sources, targets))

    def work(share: tuple[int, int]) -> None:
        rows = slice(*share)
        compare_records(given, xs[rows], ys[rows], workspace(given), whole[rows], by_field[rows])

    in_parallel(work, shares(len(xs)))
    return by_field
