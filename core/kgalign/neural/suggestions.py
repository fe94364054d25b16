"""Settings worth starting from, by model and by the size of the data."""

from typing import Any

from kgalign.neural.settings import NeuralSettings, WogclSettings


def suggestions(settings: type[NeuralSettings]) -> dict[str, dict[str, Any]]:
    """Sizes are entities a side. The first set is the model's defaults."""
    names = "dimension", "epochs", "batch_size", "negatives", "fan_out", "learning_rate"
    small = {name: settings.model_fields[name].default for name in names}
    medium = small | {"batch_size": 2048, "negatives": 8192, "fan_out": 8}
    large = medium | {"dimension": small["dimension"] // 2, "epochs": small["epochs"] // 2}
    sets = {
        "up to 50,000 entities": small,
        "up to 300,000 entities": medium,
        "a million entities": large | {"batch_size": 4096, "negatives": 16_384},
    }
    return sets | ({"paper": {"preset": "paper"}} if settings is WogclSettings else {})
