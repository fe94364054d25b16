"""Settings as they are typed on a command line."""

import json
from typing import Any

from kgalign.errors import InputError

COLUMN_LISTS = ("ignore", "columns", "must_agree")


def parse_assignments(assignments: list[str], method: str | None) -> dict[str, Any]:
    """A value stays text, for its setting to convert, unless it is a JSON list, object or null.

    A setting that lists columns may be given again, to add to the list.
    """
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = (piece.strip() for piece in assignment.partition("="))
        if not (key and equals):
            raise InputError(f"Write --set KEY=VALUE, not {assignment!r}.", part="config")
        try:
            is_json = value == "null" or (len(value) > 1 and value[0] in '[{"')
            given = json.loads(value) if is_json else value
        except ValueError as error:
            raise InputError(f"{key}: {value!r} is not JSON: {error}.", part="config") from None
        repeated = key in COLUMN_LISTS and key in values
        values[key] = [*_items(values[key]), *_items(given)] if repeated else given
    if method is not None and values.setdefault("method", method) != method:
        raise InputError("--method and --set name different methods.", part="config")
    return values


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.items())
    return value if isinstance(value, list) else [value]
