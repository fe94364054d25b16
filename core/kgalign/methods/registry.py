"""Methods by name. Listing them and checking their settings loads neither numba nor torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from kgalign.errors import InputError
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.methods.fused_settings import FusedSettings
from kgalign.neural import settings as neural
from kgalign.neural.plugins import installed_models
from kgalign.neural.suggestions import suggestions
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


def _neural(description: str, settings: type[neural.NeuralSettings]) -> Method:
    return Method(description, settings, "kgalign.methods.neural:run", suggestions(settings))


def _built_in() -> dict[str, Method]:
    return {
        "auto": Method(
            "`evidence`, refined by `fused` where that pays.",
            EvidenceSettings,
            "kgalign.methods.auto:run",
        ),
        "evidence": Method(
            "Weighs matched neighbours, relations, names and values. Takes seconds on a CPU.",
            EvidenceSettings,
            "kgalign.methods.evidence:run",
        ),
        "fused": Method(
            "`evidence` with Dual-AMN's embeddings as one more signal. Best on a GPU.",
            FusedSettings,
            "kgalign.methods.fused:run",
        ),
        **{name: _neural(str(own.__doc__), own) for name, own in neural.MODELS.items()},
    }


def methods() -> dict[str, Method]:
    """The built-in methods, then the models installed as entry points."""
    known = _built_in()
    for name in installed_models():
        known.setdefault(name, _neural("An installed model.", neural.PluginSettings))
    return known


def find_method(name: object) -> Method:
    known = _built_in()
    # Scanning for entry points takes time, so a built-in name does without it.
    if not isinstance(name, str) or name not in known:
        known = methods()
    if not isinstance(name, str) or name not in known:
        advice = nearest(str(name), list(known))
        raise InputError(f"There is no method {name!r}. {advice}", part="config")
    return known[name]


def method_settings(values: Mapping[str, Any]) -> Settings:
    """The chosen method's settings, checked, with every default filled in."""
    return checked(find_method(values.get("method", "auto")).settings, values)
