"""ReliefF's weights, a block of samples at a time, so that memory grows only with the data."""

import numpy as np
from numba import njit

from featbench.core.samples import slices
from featbench.core.sharing import shared
from featbench.core.threads import map_pieces
from featbench.selection.lanes import WIDTH, load, magnitude, repeat, store
from featbench.selection.table import Table, spans

ROWS_PER_PIECE = 4 * WIDTH


@shared
def relieff_weights(table: Table, n_neighbors: int, euclidean: bool) -> np.ndarray:
    """Each feature's mean difference from near misses, less that from near hits."""
    rows, class_starts = _unit_rows(table)
    n_neighbors = min(n_neighbors, int(table.class_sizes.max()))
    weights = np.zeros(table.n_features)
    for part in map_pieces(
        lambda block: _weigh(rows, class_starts, block.start, block.stop, n_neighbors, euclidean),
        slices(len(rows), ROWS_PER_PIECE),
    ):
        weights += part
    return weights / len(rows)


@shared
def _unit_rows(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """The samples class by class, with features from 0 to 1, and where each class starts."""
    order = np.argsort(table.labels, kind="stable")
    rows = _rescale(table.values, order, table.values.min(axis=0), spans(table.values))
    return rows, np.concatenate([[0], np.cumsum(table.class_sizes)])


@njit(cache=True, nogil=True, error_model="numpy")
def _rescale(
    values: np.ndarray, order: np.ndarray, lows: np.ndarray, ranges: np.ndarray
) -> np.ndarray:
    rows = np.empty(values.shape, np.float32)
    for place, sample in enumerate(order):
        for feature in range(len(lows)):
            rows[place, feature] = (values[sample, feature] - lows[feature]) / ranges[feature]
    return rows


@njit(cache=True, nogil=True)
def _weigh(
    rows: np.ndarray,
    class_starts: np.ndarray,
    start: int,
    stop: int,
    n_neighbors: int,
    euclidean: bool,
) -> np.ndarray:
    """Sum what `rows[start:stop]` add to the weights."""
    n_samples, n_features = rows.shape
    distances = _distances(rows, start, stop, euclidean)
    nearest, reach = np.empty(n_neighbors, np.intp), np.empty(n_neighbors, np.float32)
    weights, differences = np.zeros(n_features), np.empty(n_features, np.float32)
    for label in range(len(class_starts) - 1):
        first, last = class_starts[label], class_starts[label + 1]
        for sample in range(start, stop):
            own = np.searchsorted(class_starts, sample, side="right") - 1
            distances[sample, sample - start] = np.inf
            found = _find_nearest(distances[first:last, sample - start], nearest, reach)
            if not found:
                continue
            differences[:] = 0
            for neighbor in nearest[:found]:
                row, other = rows[sample], rows[first + neighbor]
                for feature in range(n_features):
                    differences[feature] += abs(row[feature] - other[feature])
            n_others = n_samples - (class_starts[own + 1] - class_starts[own])
            share = (-1.0 if label == own else (last - first) / n_others) / found
            for feature in range(n_features):
                weights[feature] += share * differences[feature]
    return weights


@njit
def _distances(rows: np.ndarray, start: int, stop: int, euclidean: bool) -> np.ndarray:
    """From every row to those of the block: (n_samples, ROWS_PER_PIECE). Squared, if Euclidean."""
    n_samples, n_features = rows.shape
    block = np.zeros((n_features, ROWS_PER_PIECE), np.float32)
    block[:, : stop - start] = rows[start:stop].T
    distances = np.empty((n_samples, ROWS_PER_PIECE), np.float32)
    for sample in range(n_samples):
        a = b = c = d = repeat(0)
        for feature in range(n_features):
            value, place = repeat(rows[sample, feature]), feature * ROWS_PER_PIECE
            a += _term(value - load(block, place), euclidean)
            b += _term(value - load(block, place + WIDTH), euclidean)
            c += _term(value - load(block, place + 2 * WIDTH), euclidean)
            d += _term(value - load(block, place + 3 * WIDTH), euclidean)
        for part, sums in enumerate((a, b, c, d)):
            store(distances, sample * ROWS_PER_PIECE + part * WIDTH, sums)
    return distances


@njit
def _term(difference: float, euclidean: bool) -> float:
    return difference * difference if euclidean else magnitude(difference)


@njit
def _find_nearest(distances: np.ndarray, nearest: np.ndarray, reach: np.ndarray) -> int:
    """Fill `nearest` with the places of the least finite distances, and count them.

    Of equal distances the earlier wins.
    """
    reach[:] = np.inf
    limit, found = reach[-1], 0
    for candidate in range(len(distances)):
        distance = distances[candidate]
        if distance < limit:
            found = min(found + 1, len(nearest))
            place = found - 1
            while place and distance < reach[place - 1]:
                nearest[place], reach[place] = nearest[place - 1], reach[place - 1]
                place -= 1
            nearest[place], reach[place] = candidate, distance
            limit = reach[-1]
    return found
