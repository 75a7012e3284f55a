"""A config as its experiments and their rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel

from featbench.config.dataset import DatasetSpec
from featbench.config.nodes import Place
from featbench.config.protocol import SIZE_KEYS, Protocol
from featbench.config.step import Pipeline, Tune
from featbench.steps import KINDS


@dataclass(frozen=True)
class Row:
    """One line of a table. `steps` lacks the extractor if that is to follow the data."""

    number: int
    dataset: DatasetSpec
    protocol: Protocol
    steps: Pipeline

    def settings(self) -> dict[str, Any]:
        """What the config said of this row, by the column names of `summary.csv`."""
        settings: dict[str, Any] = {"dataset": self.dataset.name}
        if isinstance(self.dataset.source, BaseModel):
            settings |= _given("dataset.source", self.dataset.source, "name")
        settings |= _given("dataset", self.dataset, "source")
        settings["train_size"] = self.protocol.size[1]
        settings |= _given("protocol", self.protocol, *SIZE_KEYS)
        for kind in KINDS:
            step = next((step for step in self.steps if step.kind == kind), None)
            settings[kind] = step.name if step else "none"
            if step and kind != "ablate":
                settings |= {
                    f"{kind}.{key}": as_cell(value) for key, value in step.settings.items()
                }
        return settings


@dataclass(frozen=True)
class Experiment:
    """One table. `baseline` holds settings as typed, and `place` is where it was typed."""

    name: str
    title: str
    place: Place
    rows: list[Row]
    metric: str
    baseline: dict[str, str]
    figures: list[dict[str, str]]
    feature_groups: dict[str, str]


@dataclass(frozen=True)
class Config:
    """`resolved` is each experiment's keys after inheritance and overrides, ready for JSON."""

    name: str
    title: str
    experiments: list[Experiment]
    resolved: dict[str, Any]

    @property
    def rows(self) -> list[Row]:
        return [row for experiment in self.experiments for row in experiment.rows]

    def with_rows(self, change: Callable[[Row], Row]) -> Self:
        changed = [replace(each, rows=list(map(change, each.rows))) for each in self.experiments]
        return replace(self, experiments=changed)


def as_cell(value: Any) -> Any:
    """A setting's value as one number, flag or piece of text."""
    if isinstance(value, Tune):
        return "tuned"
    if isinstance(value, BaseModel):
        parts = list(value.model_dump(exclude_defaults=True).values())
        return " ".join([as_cell(tuple(parts[:2])), *parts[2:]])
    if isinstance(value, tuple):
        texts = [f"{part:g}" if isinstance(part, float) else str(part) for part in value]
        is_size = len(value) == 2 and not isinstance(value[0], str)
        return ("x" if is_size else " ").join(texts)
    if isinstance(value, int | float | str):
        return value
    return "none" if value is None else str(value)


def _given(prefix: str, section: BaseModel, *left_out: str) -> dict[str, Any]:
    given = section.model_fields_set - set(left_out)
    return {f"{prefix}.{key}": as_cell(value) for key, value in section if key in given}
