"""Recognition rates, each a function of per-class counts so that resampling them is cheap."""

from collections.abc import Callable

import numpy as np


def class_counts(labels: np.ndarray, predicted: np.ndarray, n_classes: int = 0) -> np.ndarray:
    """Count each class's hits, samples and predictions: (3, n_classes), from class indices."""
    n_classes = n_classes or int(max(labels.max(), predicted.max())) + 1
    tallied = (labels[labels == predicted], labels, predicted)
    return np.array([np.bincount(classes, minlength=n_classes) for classes in tallied])


def accuracy(counts: np.ndarray) -> np.ndarray:
    """The share of samples recognised. `counts` is (..., 3, n_classes), here and below."""
    return counts[..., 0, :].sum(axis=-1) / counts[..., 1, :].sum(axis=-1)


def balanced_accuracy(counts: np.ndarray) -> np.ndarray:
    """The mean recall of the classes that have samples."""
    return _mean_ratio(counts[..., 0, :], counts[..., 1, :])


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean F1 of the classes that have samples or predictions."""
    return _mean_ratio(2 * counts[..., 0, :], counts[..., 1, :] + counts[..., 2, :])


def _mean_ratio(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return (hits / np.maximum(totals, 1)).sum(axis=-1) / (totals > 0).sum(axis=-1)


METRICS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    metric.__name__: metric for metric in (accuracy, balanced_accuracy, macro_f1)
}


def score(metric: str, labels: np.ndarray, predicted: np.ndarray) -> float:
    """Rate predicted class indices by the metric of that name."""
    return float(METRICS[metric](class_counts(labels, predicted)))
