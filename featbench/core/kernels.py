"""Distances and kernels between the rows of two matrices, by way of one matrix product."""

import numpy as np

from featbench.core.samples import slices
from featbench.core.sharing import shared
from featbench.errors import InputError, suggest

KERNELS = ("rbf", "linear", "poly", "sigmoid")
POLY_DEGREE = 3


def squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.vecdot(rows, rows)


@shared
def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances, (n_rows, n_others)."""
    distances = rows @ others.T
    distances *= -2
    distances += squared_norms(rows)[:, None]
    distances += squared_norms(others)
    if rows is others:
        np.fill_diagonal(distances, 0)
    return np.maximum(distances, 0, out=distances)


def class_distances(rows: np.ndarray, train: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The distance to the nearest training sample of each class index, (n_rows, n_classes)."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return np.sqrt(np.minimum.reduceat(squared_distances(rows, train)[:, order], starts, axis=1))


def _variance(rows: np.ndarray) -> float:
    """`rows.var()`, several times faster for leaving out its full-size copy."""
    mean = rows.mean()
    blocks = (rows[part] - mean for part in slices(len(rows), (1 << 16) // rows.shape[1]))
    return float(sum(np.vdot(block, block) for block in blocks) / rows.size)


def resolve_gamma(gamma: float | str, train: np.ndarray) -> float:
    """Read `scale` and `auto` as scikit-learn's `SVC` does."""
    if gamma == "scale":
        variance = _variance(train)
        return 1 / (train.shape[1] * variance) if variance else 1.0
    return 1 / train.shape[1] if gamma == "auto" else float(gamma)


def rbf(distances: np.ndarray, gamma: float) -> np.ndarray:
    """The RBF kernel, from squared distances."""
    exponents = distances * -gamma
    return np.exp(exponents, out=exponents)


def kernel_matrix(rows: np.ndarray, others: np.ndarray, kernel: str, gamma: float) -> np.ndarray:
    """The kernels of `SVC`, at its default degree and offset: (n_rows, n_others)."""
    match kernel:
        case "rbf":
            return rbf(squared_distances(rows, others), gamma)
        case "linear":
            return rows @ others.T
        case "poly":
            return (rows @ others.T * gamma) ** POLY_DEGREE
        case "sigmoid":
            return np.tanh(rows @ others.T * gamma)
    raise InputError(f"There is no kernel '{kernel}'. {suggest(kernel, KERNELS)}")
