"""A job's settings as users write them: one flat mapping, for the method and for reading."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from kgalign.errors import InputError
from kgalign.formats.settings import ReadingSettings
from kgalign.methods.registry import find_method, method_settings
from kgalign.settings import Settings, checked, nearest

GRAPH_PARTS = ("source", "target")
LIST_PARTS = ("seeds", "gold", "dangling_source", "dangling_target")
PARTS = (*GRAPH_PARTS, *LIST_PARTS, "decisions")


class DatasetSettings(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    split: str | None = Field(default=None, description="Which of a benchmark's tasks to take.")
    dataset_names: bool = Field(
        default=True, description="False leaves out a benchmark's attributes and names."
    )


class MeasuringSettings(BaseModel, frozen=True, extra="forbid"):
    gold_complete: bool = Field(
        default=False,
        description="The gold and the seeds hold every true link, so any other match is wrong.",
    )


@dataclass(frozen=True)
class Config:
    settings: Settings
    shared: ReadingSettings
    overrides: Mapping[str, Mapping[str, Any]]
    """Reading settings for one part, written `source.encoding`."""
    dataset: DatasetSettings
    measuring: MeasuringSettings

    def reading(self, part: str) -> ReadingSettings:
        # That the graphs have a header says nothing of the seeds.
        inherited = self.shared if part not in PARTS[2:] else _for_lists(self.shared)
        return inherited.model_copy(update=self.overrides.get(part, {}))

    def as_dict(self) -> dict[str, Any]:
        """Flat, with every default filled in. `parse_config` takes it back."""
        values = self.settings.model_dump(mode="json") | self.shared.model_dump(mode="json")
        if self.dataset != DatasetSettings():
            values |= self.dataset.model_dump()
        values |= self.measuring.model_dump(exclude_defaults=True)
        for part, names in self.overrides.items():
            own = self.reading(part).model_dump(mode="json")
            values |= {f"{part}.{name}": own[name] for name in names}
        return values


def parse_config(values: Mapping[str, Any]) -> Config:
    """`{"source": {"header": true}}` and `{"source.header": true}` are the same."""
    reading_names = list(ReadingSettings.model_fields)
    method_names = list(find_method(values.get("method", "auto")).settings.model_fields)
    known = [*method_names, *reading_names, *DatasetSettings.model_fields]
    known += MeasuringSettings.model_fields
    overrides: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        part, dot, name = key.partition(".")
        if part in PARTS and (dot or isinstance(value, Mapping)):
            overrides.setdefault(part, {}).update({name: value} if dot else value)
        elif key not in known:
            advice = nearest(key, [f"{p}.{name}" for p in PARTS] if dot else known)
            raise InputError(f"There is no setting {key!r}. {advice}", part="config")

    def among(names: Collection[str]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key in names}

    return Config(
        method_settings(among(method_names)),
        checked(ReadingSettings, among(reading_names)),
        {
            part: checked(ReadingSettings, own).model_dump(exclude_unset=True)
            for part, own in overrides.items()
        },
        checked(DatasetSettings, among(DatasetSettings.model_fields)),
        checked(MeasuringSettings, among(MeasuringSettings.model_fields)),
    )


def _for_lists(shared: ReadingSettings) -> ReadingSettings:
    return ReadingSettings(
        **shared.model_dump(include={"encoding", "skip_bad_lines", "label_column"})
    )
