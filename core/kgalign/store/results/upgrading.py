"""Reading a result of an earlier format as if it were of today's. The file itself never changes."""

from typing import Any

from kgalign.answer import SIDES

EDGE_FIELDS = ("start", "neighbour", "arc_start", "relation")
"""The fields of each graph's Adjacency, which a result keeps to list an entity's neighbours."""


def upgraded(version: int, values: dict[str, Any]) -> dict[str, Any]:
    return _from_format_1(values) if version == 1 else values


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held its kernels' arrays, a scorer that only they could feed, and few settings."""
    kept = {name: value for name, value in values.items() if not name.startswith("evidence.")}
    for side in SIDES:
        for field in EDGE_FIELDS:
            kept[f"{side}.edges.{field}"] = values[f"evidence.structure.{side}.graph.{field}"]
    if values["summary"]["method"] in ("evidence", "fused"):
        signals = values["summary"]["signals"]
        used = {"names": "names" in signals, "literals": "values" in signals}
        kept["settings"] = values["settings"] | used
    return kept
