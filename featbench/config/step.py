"""One step of one row, with every setting given a single value."""

import inspect
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from itertools import product
from typing import Any, NamedTuple, Self

from featbench.config.plugins import Plugin
from featbench.runtime.digests import digest
from featbench.steps import ABLATION, PARAMETERS, STEPS, Method


@cache
def parameter_names(function: Any) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


class Tune(NamedTuple):
    """Values to choose among inside each training part."""

    values: list[Any]


@dataclass(frozen=True, eq=False)
class Step:
    """Steps are equal when they compute the same, whatever their labels."""

    kind: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    label: str | None = None
    plugin: Plugin | None = None

    @cached_property
    def key(self) -> str:
        code = self.plugin.code_digest if self.plugin else None
        # The order of tuned settings decides ties, so only the order of the others is ignored.
        return digest(self.kind, self.name, sorted(self.settings.items()), list(self.tuned), code)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def method(self) -> Method:
        if self.plugin:
            # Nothing is known of a user's class, so it is assumed to look at the labels.
            return Method(self.name, self.name, takes=("image", "table"), uses_labels=True)
        return ABLATION if self.kind == "ablate" else STEPS[self.kind][self.name]

    @property
    def tuned(self) -> dict[str, Tune]:
        return {name: value for name, value in self.settings.items() if isinstance(value, Tune)}

    @property
    def needs_inner_folds(self) -> bool:
        return bool(self.tuned) or self.method.tunes_itself(self.settings)

    @property
    def sees_test_samples(self) -> bool:
        return self.settings.get("fit_on") == "all"

    def candidates(self) -> list[Self]:
        """The steps that tuning chooses among, the last setting varying fastest."""
        names, choices = list(self.tuned), (tune.values for tune in self.tuned.values())
        return [
            replace(self, settings=self.settings | dict(zip(names, chosen, strict=True)))
            for chosen in product(*choices)
        ]

    def estimator_class(self) -> Any:
        if self.plugin:
            return self.plugin.load()
        module, _, name = self.method.estimator.rpartition(".")
        return getattr(import_module(module), name)

    def build(self, seed: int = 0, metric: str = "accuracy") -> Any:
        """A new estimator. It gets the seed and the metric if it has a use for them."""
        cls = self.estimator_class()
        given = {name: value for name, value in self.settings.items() if name != "fit_on"}
        offered: dict[str, Any] = {"random_state": seed}
        if not self.plugin:
            given = self.method.defaults | {
                PARAMETERS.get(name, name): None if value == "none" else value
                for name, value in given.items()
            }
            offered["scoring"] = metric
        accepted = parameter_names(cls)
        return cls(**{name: value for name, value in offered.items() if name in accepted} | given)


Pipeline = tuple[Step, ...]
