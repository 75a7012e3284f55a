"""The record of a run, from which every table and figure is derived."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featbench.config.protocol import Protocol
from featbench.core.samples import Samples
from featbench.datasets.dataset import Catalogue
from featbench.engine.outcome import Outcome


@dataclass(frozen=True, eq=False)
class DataRecord:
    """A dataset as a run used it. `images` is for pictures in the report, if there are any."""

    catalogue: Catalogue
    digest: str
    sample_shape: tuple[int, ...]
    images: Samples | None = None


@dataclass(frozen=True, eq=False)
class Design:
    """A dataset and its splits. Each split is its sorted test samples; the others train."""

    data: DataRecord
    protocol: Protocol
    test_sets: list[np.ndarray]


@dataclass(frozen=True, eq=False)
class RowResult:
    """One row and its outcome on each split of its design.

    Attributes
    ----------
    settings : dict
        Numbers, flags and text by column name, in sweep order. `dataset`, `train_size` and the
        five steps (`none` if left out) are always there, with each setting that the config gave,
        such as `dataset.resize`, `protocol.seed` or `extractor.k`. A tuned one reads `tuned`.
    labels : dict
        The printed name of each step that has a `label`, by step.
    optimistic : bool
        The selector saw the test labels.
    """

    number: int
    design: Design
    settings: dict[str, Any]
    outcomes: list[Outcome]
    labels: dict[str, str] = field(default_factory=dict)
    optimistic: bool = False


@dataclass(frozen=True, eq=False)
class ExperimentResult:
    """One table.

    Attributes
    ----------
    baseline : dict
        Rows are tested against the first row of their design that has these `settings`.
    figures : list of dict
        Extra figures, each with `x`, `y` and perhaps `by`: columns of `summary.csv`.
    feature_groups : dict
        The user's own groups of features, each a regular expression searched in their names.
    """

    name: str
    title: str
    rows: list[RowResult]
    metric: str = "accuracy"
    baseline: dict[str, Any] = field(default_factory=dict)
    figures: list[dict[str, str]] = field(default_factory=list)
    feature_groups: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Results:
    """A whole run.

    Attributes
    ----------
    config : dict
        The resolved config, ready for JSON.
    fingerprint : str
        Equal for runs of the same config, data and code.
    provenance : dict
        `started` (ISO time), `versions` and `hardware` (both text by name).
    """

    name: str
    title: str
    experiments: list[ExperimentResult]
    config: dict[str, Any]
    fingerprint: str
    provenance: dict[str, Any]
