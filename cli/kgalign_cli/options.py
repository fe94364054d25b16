"""Settings as they are typed on a command line."""

import json
from typing import Any

from kgalign.errors import InputError


def parse_assignments(assignments: list[str], method: str | None) -> dict[str, Any]:
    """A value stays text, for its setting to convert, unless it is a JSON list, object or null."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = (piece.strip() for piece in assignment.partition("="))
        if not (key and equals):
            raise InputError(f"Write --set KEY=VALUE, not {assignment!r}.", part="config")
        try:
            is_json = value == "null" or (len(value) > 1 and value[0] in '[{"')
            values[key] = json.loads(value) if is_json else value
        except ValueError as error:
            raise InputError(f"{key}: {value!r} is not JSON: {error}.", part="config") from None
    if method is not None and values.setdefault("method", method) != method:
        raise InputError("--method and --set name different methods.", part="config")
    return values
