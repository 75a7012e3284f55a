"""One row, fitted on all of its data."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from featbench.config.dataset import Preprocessing
from featbench.config.step import Pipeline
from featbench.core.samples import Samples
from featbench.engine.evaluate import describe_failure
from featbench.engine.fitting import as_input, transform
from featbench.engine.held_out import HeldOut
from featbench.engine.stage import Context, Stage
from featbench.engine.tree import descend
from featbench.errors import FeatbenchError


class Fitted(NamedTuple):
    """An estimator, the steps that it stands for, and the width of its input.

    `train` is that input, kept only if the estimator is to be fitted again when loaded.
    """

    steps: Pipeline
    estimator: Any
    width: int
    train: Samples | np.ndarray | None


@dataclass(frozen=True, eq=False)
class Model:
    """A pipeline with its preprocessing. `labels` and `groups` are those of the training data."""

    kind: str
    preprocessing: Preprocessing
    sample_shape: tuple[int, ...]
    columns: list[str] | None
    classes: list[str]
    labels: np.ndarray
    groups: np.ndarray | None
    context: Context
    fitted: list[Fitted]

    def predict(self, values: Samples | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Class indices and scores. After a per-sample extractor, `values` are its features."""
        learnt = [each for each in self.fitted if not each.steps[0].method.per_sample]
        samples = HeldOut(values)
        for each, following in pairwise(learnt):
            samples = samples.through(
                partial(transform, each.steps[0], each.estimator), following.width
            )
        predicted, scores = samples.map(partial(_classify, learnt[-1])).T
        return predicted.astype(int), scores


def _classify(fitted: Fitted, values: Any) -> np.ndarray:
    classifier = fitted.estimator
    features = as_input(fitted.steps[-1], classifier, values)
    scores = np.full(len(features), np.nan)
    if hasattr(classifier, "confidence"):
        scores = classifier.confidence(features)
    elif hasattr(classifier, "predict_proba"):
        scores = classifier.predict_proba(features).max(axis=1)
    elif hasattr(classifier, "decision_function"):
        margins = classifier.decision_function(features)
        scores = np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)
    return np.column_stack([classifier.predict(features), scores])


def fit_pipeline(stage: Stage, steps: Pipeline) -> Stage:
    ((_, end),) = descend(stage, [(None, steps)])
    if isinstance(end, FeatbenchError):
        raise type(end)(f"The row cannot be fitted: {end}.")
    if isinstance(end, Exception):
        raise FeatbenchError(f"The row cannot be fitted: {describe_failure(end)}")
    return end


def fitted_steps(end: Stage) -> list[Fitted]:
    """featbench's own estimators are saved as their arrays; all others as their input."""
    fitted = []
    for stage, record in end.lineage():
        if step := record.step:
            is_ours = not (step.plugin or stage.voter) and step.method.estimator.startswith(
                "featbench."
            )
            train = None if is_ours else stage.train
            fitted.append(Fitted(record.steps, record.estimator, stage.n_features, train))
    return fitted
