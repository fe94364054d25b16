"""Settings of the neural methods. Importing them does not load torch."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import Field, JsonValue, field_validator, model_validator

from kgalign.neural.plugins import find_loss
from kgalign.search.settings import SearchSettings

PAPER_PRESET: dict[str, Any] = {
    "encoder": "paper",
    "dimension": 32,
    "layers": 2,
    "dropout": 0.3,
    "epochs": 20,
    "turns": 5,
    "turn_epochs": 20,
    "batch_size": 512,
    "negatives": 0,
    "learning_rate": 0.005,
    "loss": "contrastive",
    "temperature": 0.5,
    "hardness": 1.0,
    "class_prior": 0.1,
    "transport_weight": 0.3,
    "higher_order_weight": 1.0,
}
"""Section 5.4 of the WOGCL paper, with the dimension that it gives for DBP2.0."""


class NeuralSettings(SearchSettings, frozen=True):
    """What every model shares."""

    model: ClassVar[str]
    """Where the encoder's class lives, as "module:name"."""

    dimension: int = Field(default=128, ge=4, le=1024, description="Of an entity's own vector.")
    layers: int = Field(default=2, ge=1, le=4, description="Rounds of message passing.")
    dropout: float = Field(default=0.3, ge=0, lt=1, description="Applied to the embeddings.")
    epochs: int = Field(default=20, ge=1, le=10_000, description="Passes over the seeds.")
    batch_size: int = Field(default=1024, ge=2, le=16_384, description="Seed pairs in a batch.")
    negatives: int = Field(
        default=4096, ge=0, le=65_536, description="Other entities drawn into each batch."
    )
    fan_out: int = Field(default=8, ge=1, description="Neighbours sampled for a node at each hop.")
    learning_rate: float = Field(default=0.005, gt=0, le=1, description="Of RMSprop.")
    seed_start: float = Field(
        default=0.0,
        ge=0,
        le=100,
        description="Both ends of a seed start from one vector, this many times the usual size,"
        " while other nodes start near zero; 0 starts all alike.",
    )
    validation_share: float = Field(
        default=0.05,
        gt=0,
        le=0.5,
        description="Seeds held out to validate and calibrate: this share, kept within 40 to"
        " 2,000 pairs, or a fifth of fewer than 200 seeds.",
    )
    table: Literal["auto", "host", "device"] = Field(
        default="auto",
        description="Where the entities' vectors stay. With `host`, GPU memory depends on the"
        " batch alone; `auto` is the device if they need under an eighth of its free memory.",
    )
    processes: int = Field(
        default=1,
        ge=1,
        le=16,
        description="GPUs of this machine to train on, with a process each. Without CUDA they are"
        " CPU processes.",
    )

    loss: str = Field(
        default="hard-sample",
        description="`hard-sample`, `triplet`, `contrastive`, or an installed loss.",
    )
    margin: float = Field(default=3.0, ge=0, description="Of the triplet loss.")
    loss_scale: float = Field(default=30.0, gt=0, description="λ of the hard-sample loss.")
    loss_shift: float = Field(default=10.0, description="τ of the hard-sample loss.")
    temperature: float = Field(default=0.1, ge=0.02, description="t of the contrastive loss.")
    hardness: float = Field(default=1.0, ge=0, le=10, description="β of the contrastive loss.")
    class_prior: float = Field(default=0.0, ge=0, lt=1, description="τ⁺ of the contrastive loss.")
    transport_weight: float = Field(
        default=0.0,
        ge=0,
        description="λ of the optimal-transport loss, which fades during a turn; 0 turns it off.",
    )

    turns: int = Field(
        default=1,
        ge=1,
        le=20,
        description="Turns of iterative learning; each after the first adds likely matches.",
    )
    turn_epochs: int = Field(default=4, ge=1, le=10_000, description="Epochs of each later turn.")
    turn_probability: float = Field(
        default=0.6, ge=0.5, lt=1, description="How likely a match must be to be trained on."
    )
    initialisation: Literal["random", "names"] = Field(
        default="random", description="`names` starts from a sentence encoder (the `names` extra)."
    )
    name_encoder: str = Field(
        default="default", description="The alias of a sentence encoder that the operator lists."
    )

    @field_validator("loss")
    @classmethod
    def _is_installed(cls, name: str) -> str:
        find_loss(name)
        return name


MODELS: dict[str, type[NeuralSettings]] = {}
"""The built-in models' settings, by the method's name. A docstring is the method's description."""
Model = TypeVar("Model", bound=type[NeuralSettings])


def _method(name: str) -> Callable[[Model], Model]:
    def register(settings: Model) -> Model:
        MODELS[name] = settings
        return settings

    return register


def _default(name: str, value: Any) -> Any:
    """A shared setting with a model's own default, and the same limits and description."""
    shared = NeuralSettings.model_fields[name]
    field = Field(default=value, description=shared.description)
    field.metadata += shared.metadata
    return field


@_method("gcn-align")
class GcnAlignSettings(NeuralSettings, frozen=True):
    """GCN-Align: graph convolutions."""

    model = "kgalign.neural.models.gcn_align:GcnAlign"
    dimension: int = _default("dimension", 200)
    epochs: int = _default("epochs", 30)
    learning_rate: float = _default("learning_rate", 0.02)
    loss: str = _default("loss", "triplet")


@_method("gat")
class GatSettings(NeuralSettings, frozen=True):
    """GAT: graph attention."""

    model = "kgalign.neural.models.gat:Gat"
    heads: int = Field(default=2, ge=1, le=8, description="Attention heads, which are averaged.")


@_method("mugnn")
class MugnnSettings(NeuralSettings, frozen=True):
    """MuGNN: attention within and across the graphs."""

    model = "kgalign.neural.models.mugnn:Mugnn"
    layers: int = _default("layers", 3)
    epochs: int = _default("epochs", 8)
    seed_start: float = _default("seed_start", 20.0)


@_method("mraea")
class MraeaSettings(NeuralSettings, frozen=True):
    """MRAEA: attention that sees relations."""

    model = "kgalign.neural.models.mraea:Mraea"
    dimension: int = _default("dimension", 100)
    epochs: int = _default("epochs", 26)
    learning_rate: float = _default("learning_rate", 0.01)
    seed_start: float = _default("seed_start", 4.0)


@_method("rrea")
class RreaSettings(NeuralSettings, frozen=True):
    """RREA: neighbours reflected by their relations."""

    model = "kgalign.neural.models.rrea:Rrea"
    dimension: int = _default("dimension", 100)
    epochs: int = _default("epochs", 26)
    learning_rate: float = _default("learning_rate", 0.01)
    seed_start: float = _default("seed_start", 4.0)


@_method("dual-amn")
class DualAmnSettings(NeuralSettings, frozen=True):
    """Dual-AMN: relational attention and proxy matching."""

    model = "kgalign.neural.models.dual_amn:DualAmn"
    proxies: int = Field(
        default=64, ge=0, le=1024, description="Vectors that stand for the other graph; 0 is none."
    )


@_method("wogcl")
class WogclSettings(DualAmnSettings, frozen=True):
    """WOGCL: a gated encoder, PageRank similarity and iterative learning."""

    model = "kgalign.neural.models.wogcl:wogcl_encoder"
    encoder: Literal["relational", "paper"] = Field(
        default="relational",
        description="Dual-AMN's layer, or the gated attention of equations 1 to 8 as printed.",
    )
    preset: Literal["paper"] | None = Field(
        default=None, description="`paper` makes the paper's settings the defaults."
    )
    inference: Literal["clusterea", "csls"] = _default("inference", "csls")
    higher_order_weight: float = _default("higher_order_weight", 0.3)
    transport_weight: float = _default("transport_weight", 0.3)
    epochs: int = _default("epochs", 12)
    turns: int = _default("turns", 4)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and values.get("preset") == "paper":
            return PAPER_PRESET | dict(values)
        return values


class PluginSettings(NeuralSettings, frozen=True):
    """An installed model is found by the method's name."""

    model_options: dict[str, JsonValue] = Field(
        default={}, description="Keyword arguments for the model's constructor."
    )
