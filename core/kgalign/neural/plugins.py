"""Models and losses by name. Users' own are installed as entry points, never uploaded."""

from kgalign.settings import nearest

LOSSES = {
    "hard-sample": "kgalign.neural.losses.hard_sample:hard_sample_loss",
    "triplet": "kgalign.neural.losses.triplet:triplet_loss",
    "contrastive": "kgalign.neural.losses.contrastive:contrastive_loss",
}


def installed_models() -> dict[str, str]:
    """Where each installed model lives, as "module:name". None of them is imported."""
    return _installed("kgalign.models")


def find_loss(name: str) -> str:
    """Where a loss lives, as "module:name"."""
    known = LOSSES if name in LOSSES else LOSSES | _installed("kgalign.losses")
    if name not in known:
        raise ValueError(f"there is no loss {name!r}. {nearest(name, list(known))[:-1]}")
    return known[name]


def _installed(group: str) -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=group)}
