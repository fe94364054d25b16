"""Features that sum up a pair's fields. They mean the same whatever the columns are."""

import numpy as np

from kgalign.arrays import Floats
from kgalign.compute import ONE, ZERO, kernel
from kgalign.signals.literals.comparison import (
    COMPARED,
    COSINE,
    DISTANCE,
    EDIT_LIKENESS,
    LEVEL,
    MARKS,
    NEARNESS_LEVEL,
    SOURCE_FOUND,
    TARGET_FOUND,
    WEIGHT,
    Compared,
)
from kgalign.signals.literals.fields import EQUAL, EXTRA_MARKS, ONE_EDIT, OTHER_MARKS
from kgalign.signals.literals.values.value_types import CODE, COORDINATES, DATE, TEXT

FIELD_FEATURES = (
    "own_for",
    "own_against",
    "reached_for",
    "reached_against",
    "best_field",
    "second_best_field",
    "worst_field",
    "second_worst_field",
    "fields_compared",
    "fields_equal",
    "fields_one_edit",
    "fields_shortfall",
    "worst_text",
    "worst_code",
    "best_code",
    "worst_date",
    "other_marks_surprise",
    "other_marks_cosine",
    "extra_marks_surprise",
    "place_compared",
    "place_weight",
    "place_log_distance",
)
NAME_FIELD_FEATURES = (
    "name_field_weight",
    "name_field_level",
    "name_field_edit_likeness",
    "name_field_found",
    "name_field_other_marks",
)


@kernel
def sum_up_fields(given: Compared, by_field: Floats, features: Floats) -> None:
    """Write FIELD_FEATURES and then NAME_FIELD_FEATURES, from what `compare_records` measured."""
    source, target, _, _, fields, weights = given
    for pair in range(len(by_field)):
        own_for = own_against = reached_for = reached_against = shortfall = ZERO
        best = second_best = worst = second_worst = compared = equal = one_edit = ZERO
        worst_text = worst_code = best_code = worst_date = other = other_cosine = extra = ZERO
        placed = place = distance = ZERO
        name = -1
        for field in range(len(fields.source)):
            measures, kind = by_field[pair, field], fields.type[field]
            if not measures[COMPARED]:
                continue
            weight, paths = measures[WEIGHT], (fields.source[field], fields.target[field])
            if source.depth[paths[0]] + target.depth[paths[1]]:
                reached_for += max(weight, ZERO)
                reached_against += max(-weight, ZERO)
                continue
            own_for += max(weight, ZERO)
            own_against += max(-weight, ZERO)
            shortfall += max(weights.typical[field] - weight, ZERO)
            best, second_best = max(best, weight), max(second_best, min(best, weight))
            worst, second_worst = min(worst, weight), min(second_worst, max(worst, weight))
            compared += ONE
            equal += np.float32(measures[LEVEL] == EQUAL)
            one_edit += np.float32(measures[LEVEL] == ONE_EDIT)
            if kind == TEXT:
                worst_text = min(worst_text, weight)
            elif kind == CODE:
                worst_code, best_code = min(worst_code, weight), max(best_code, weight)
            elif kind == DATE:
                worst_date = min(worst_date, weight)
            elif kind == COORDINATES and not placed and measures[NEARNESS_LEVEL] >= 0:
                placed, place, distance = ONE, weight, np.log(ONE + measures[DISTANCE])
            surprise = weights.mark_surprise[field, int(measures[MARKS])]
            if measures[MARKS] == OTHER_MARKS and surprise > other:
                other, other_cosine = surprise, measures[COSINE]
            elif measures[MARKS] == EXTRA_MARKS:
                extra = max(extra, surprise)
            is_name = source.is_name[paths[0]] or target.is_name[paths[1]]
            if is_name and (name < 0 or weight > by_field[pair, name, WEIGHT]):
                name = field
        row = (
            *(own_for, own_against, reached_for, reached_against),
            *(best, second_best, worst, second_worst, compared, equal, one_edit, shortfall),
            *(worst_text, worst_code, best_code, worst_date, other, other_cosine, extra),
            *(placed, place, distance),
        )
        for column in range(len(row)):
            features[pair, column] = row[column]
        out = features[pair, len(row) :]
        if name < 0:
            out[:] = 0
        else:
            measures = by_field[pair, name]
            out[0], out[1], out[2] = measures[WEIGHT], measures[LEVEL], measures[EDIT_LIKENESS]
            out[3] = max(measures[SOURCE_FOUND], measures[TARGET_FOUND])
            out[4] = measures[MARKS] == OTHER_MARKS
