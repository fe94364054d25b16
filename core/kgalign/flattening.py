"""Nested named tuples and dataclasses as a flat mapping with dotted names, and back."""

from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

type_hints = cache(get_type_hints)


def flat(name: str, value: Any) -> dict[str, Any]:
    """The arrays, numbers and lists of names in `value`. Fields that are None are left out."""
    if value is None:
        return {}
    if isinstance(value, np.ndarray | int | float | list):
        return {name: value}
    parts = value._asdict() if hasattr(value, "_asdict") else vars(value)
    return {k: v for field, part in parts.items() for k, v in flat(f"{name}.{field}", part).items()}


def built(kind: Any, name: str, values: Mapping[str, Any]) -> Any:
    """The inverse of `flat`. Annotations say what to build, so the values can name no code."""
    if name in values:
        return values[name]
    if get_origin(kind) in (Union, UnionType):
        if not any(key.startswith(f"{name}.") for key in values):
            return None
        kind = get_args(kind)[0]
    hints = type_hints(kind)
    return kind(**{field: built(hint, f"{name}.{field}", values) for field, hint in hints.items()})
