"""Symmetric FastICA with the log-cosh contrast, for signals that are already white."""

from functools import partial

import numpy as np

from featbench.core.samples import slices
from featbench.core.threads import map_pieces

MAX_ITERATIONS = 200
TOLERANCE = 1e-4
CACHED_VALUES = 1 << 17


def _nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    """(M·Mᵀ)^(−1/2)·M."""
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    if values[0] > 1e-6 * values[-1]:
        return (vectors / np.sqrt(values)) @ (vectors.T @ matrix)
    left, _, right = np.linalg.svd(matrix)  # slower, but orthogonal however flat M is
    return left @ right


def unmixing_rotation(white: np.ndarray, seed: int | None) -> tuple[np.ndarray, bool]:
    """Find the rotation W that makes the columns of `white @ W.T` most independent.

    `white` is (n_observations, n_signals) with unit second moments. Returns W, and whether the
    search converged. Sums are in float32, far finer than the tolerance; W is orthogonal in float64.
    """
    n, count = white.shape
    signals = white.astype(np.float32, order="C")
    blocks = [signals[rows] for rows in slices(n, max(256, CACHED_VALUES // count))]
    rotation = _nearest_rotation(np.random.RandomState(seed).normal(size=(count, count)))
    for _ in range(MAX_ITERATIONS):
        pull, slope = np.zeros((count, count)), np.full(count, float(n))
        doubled = 2 * rotation.astype(np.float32)
        for product, squares in map_pieces(partial(_moments, doubled), blocks):
            pull += product
            slope -= squares
        previous, rotation = rotation, _nearest_rotation(pull - slope[:, None] * rotation)
        if np.abs(np.vecdot(rotation, previous)).min() > 1 - TOLERANCE:
            return rotation, True
    return rotation, False


def _moments(doubled: np.ndarray, signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Σ g·x and Σ g² for g = tanh(u) = 1 − 2 / (1 + exp(2u)), as exp is twice as fast as tanh."""
    contrast = doubled @ signals.T
    with np.errstate(over="ignore"):
        np.exp(contrast, out=contrast)
    contrast += 1
    np.divide(-2, contrast, out=contrast)
    contrast += 1
    return contrast @ signals, np.vecdot(contrast, contrast)
