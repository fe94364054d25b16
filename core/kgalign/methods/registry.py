"""Methods by name. Listing them and checking their settings loads neither numba nor torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from kgalign.errors import InputError
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener
from kgalign.settings import Settings, checked, nearest
from kgalign.task import Beliefs, Task


@dataclass(frozen=True)
class Method:
    description: str
    settings: type[Settings]
    function: str
    """Where `run(task, settings, listener)` lives, as "module:name"."""
    suggested: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Named sets of settings worth starting from."""

    def load(self) -> Callable[[Task, Any, Listener], Beliefs]:
        run: Callable[[Task, Any, Listener], Beliefs] = resolve_name(self.function)
        return run


def methods() -> dict[str, Method]:
    return {
        "auto": Method(
            "Picks the method from the data.", EvidenceSettings, "kgalign.methods.evidence:run"
        ),
        "evidence": Method(
            "Weighs matched neighbours and agreeing relations. Takes seconds on a CPU.",
            EvidenceSettings,
            "kgalign.methods.evidence:run",
        ),
    }


def find_method(name: object) -> Method:
    known = methods()
    if not isinstance(name, str) or name not in known:
        advice = nearest(str(name), list(known))
        raise InputError(f"There is no method {name!r}. {advice}", part="config")
    return known[name]


def method_settings(values: Mapping[str, Any]) -> Settings:
    """The chosen method's settings, checked, with every default filled in."""
    return checked(find_method(values.get("method", "auto")).settings, values)
