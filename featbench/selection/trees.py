"""The kernel that grows extremely randomised trees, trying eight cuts of a node at once.

A node is a range of `samples`. Cuts keep their order, so each class stays one run within it.
Indices are unsigned where it counts, since numba checks signed ones for negative values.
"""

import numpy as np
from numba import njit, uint64

from featbench.selection.lanes import WIDTH, at_most, gather, greater, lesser, load, repeat, store

_inlined = njit(error_model="numpy", forceinline=True, _nrt=False)


@njit(cache=True, nogil=True, error_model="numpy")
def grow_trees(
    columns: np.ndarray, labels: np.ndarray, features: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Grow a tree per seed on some `features` of (n_features, n_samples) `columns`.

    The samples that `labels` covers train; the rest ride along and collect their leaves' votes.
    Returns every column's total decrease in impurity, and (n_held_out, n_classes) votes.
    """
    n_train, n_samples, n_classes = len(labels), columns.shape[1], labels[-1] + 1
    decreases, votes = np.zeros(len(columns)), np.zeros((n_samples - n_train, n_classes))
    samples, spare = np.empty(n_samples, np.uint32), np.empty(n_samples, np.uint32)
    run_ends = np.empty(n_classes, np.intp)
    # The padding fills the lanes past the last feature.
    pool = np.concatenate((features, np.zeros(WIDTH, np.intp)))
    gathered, cuts = np.empty(n_train * WIDTH, np.float32), np.zeros((2, WIDTH), np.float32)
    nodes = np.empty((n_train, 4), np.intp)
    for seed in seeds:
        state = seed
        for sample in range(n_samples):
            samples[sample] = sample
        nodes[0, 0], nodes[0, 1], nodes[0, 2], nodes[0, 3] = 0, n_train, n_train, n_samples
        depth = 1
        while depth:
            depth -= 1
            start, stop = nodes[depth, 0], nodes[depth, 1]
            first, last = nodes[depth, 2], nodes[depth, 3]
            feature = -1
            if labels[samples[start]] != labels[samples[stop - 1]]:
                n_runs, purity = _find_runs(labels, samples, start, stop, run_ends)
                feature, threshold, cut_purity, state = _best_cut(
                    columns, samples, start, stop, run_ends, n_runs, pool, gathered, cuts, state
                )
            if feature < 0:
                if first < last:
                    _vote(labels, samples, start, stop, first, last, votes)
                continue
            decreases[feature] += cut_purity - purity
            middle = _partition(columns, feature, threshold, samples, start, stop, spare)
            between = _partition(columns, feature, threshold, samples, first, last, spare)
            nodes[depth, 0], nodes[depth, 2] = middle, between
            depth += 1
            nodes[depth, 0], nodes[depth, 1] = start, middle
            nodes[depth, 2], nodes[depth, 3] = first, between
            depth += 1
    return decreases, votes


@_inlined
def _find_runs(
    labels: np.ndarray, samples: np.ndarray, start: int, stop: int, run_ends: np.ndarray
) -> tuple[int, float]:
    """Note where each class ends in a node. Returns their number, and the node's purity.

    Purity is Σ count² / size, so that size × Gini impurity is size − purity.
    """
    run, previous = uint64(0), labels[samples[start]]
    for place in range(stop - start):
        label = labels[samples[uint64(start + place)]]
        run += uint64(label != previous)
        run_ends[run], previous = place + 1, label
    n_runs, squares, begin = np.intp(run) + 1, 0, 0
    for run_index in range(n_runs):
        squares += (run_ends[run_index] - begin) ** 2
        begin = run_ends[run_index]
    return n_runs, squares / (stop - start)


@_inlined
def _best_cut(
    columns: np.ndarray,
    samples: np.ndarray,
    start: int,
    stop: int,
    run_ends: np.ndarray,
    n_runs: int,
    pool: np.ndarray,
    gathered: np.ndarray,
    cuts: np.ndarray,
    state: np.uint64,
) -> tuple[int, np.float32, np.float32, np.uint64]:
    """Try √n features, or more until one is not constant here. The feature is −1 if none is."""
    n_features, size, stride = len(pool) - WIDTH, stop - start, columns.shape[1]
    n_tries = int(np.sqrt(n_features))
    best, best_threshold, best_purity = -1, np.float32(0), np.float32(0)
    tried = 0
    while tried < n_features and (tried < n_tries or best < 0) and best_purity < size:
        n_lanes = min(WIDTH, n_tries - tried) if tried < n_tries else 1
        for lane in range(n_lanes):
            state, bits = _next_random(state)
            here = uint64(tried + lane)
            drawn = here + (((bits >> uint64(32)) * (uint64(n_features) - here)) >> uint64(32))
            pool[here], pool[drawn] = pool[drawn], pool[here]
            cuts[0, lane] = np.float32(np.int32(bits & uint64(2**24 - 1))) * np.float32(2.0**-24)
        at = uint64(tried)
        starts = (
            pool[at] * stride,
            pool[at + uint64(1)] * stride,
            pool[at + uint64(2)] * stride,
            pool[at + uint64(3)] * stride,
            pool[at + uint64(4)] * stride,
            pool[at + uint64(5)] * stride,
            pool[at + uint64(6)] * stride,
            pool[at + uint64(7)] * stride,
        )
        low, high = repeat(np.inf), repeat(-np.inf)
        for place in range(size):
            values = gather(columns, starts, samples[uint64(start + place)])
            store(gathered, place * WIDTH, values)
            low, high = lesser(low, values), greater(high, values)
        thresholds = low + load(cuts, 0) * (high - low)
        # Rounding may reach the maximum, which would cut nothing off.
        rounded_up = at_most(high, thresholds)
        thresholds = rounded_up * low + (repeat(1) - rounded_up) * thresholds
        n_left = left_squares = right_squares = repeat(0)
        begin = 0
        for run in range(n_runs):
            left = repeat(0)
            for place in range(begin, run_ends[run]):
                left += at_most(load(gathered, place * WIDTH), thresholds)
            right = repeat(run_ends[run] - begin) - left
            n_left += left
            left_squares += left * left
            right_squares += right * right
            begin = run_ends[run]
        # A constant feature gives 0 / 0, which beats nothing.
        store(cuts, 0, thresholds)
        store(cuts, WIDTH, left_squares / n_left + right_squares / (repeat(size) - n_left))
        for lane in range(n_lanes):
            if cuts[1, lane] > best_purity:
                best, best_threshold, best_purity = tried + lane, cuts[0, lane], cuts[1, lane]
        tried += n_lanes
    return (pool[best] if best >= 0 else -1), best_threshold, best_purity, state


@_inlined
def _partition(
    columns: np.ndarray,
    feature: int,
    threshold: np.float32,
    samples: np.ndarray,
    start: int,
    stop: int,
    spare: np.ndarray,
) -> int:
    """Move the samples at or below the threshold to the front, in order; return where they end."""
    left, right = uint64(start), uint64(0)
    for place in range(start, stop):
        sample = samples[uint64(place)]
        # Writing to both sides spares a branch that no processor could predict.
        samples[left] = spare[right] = sample
        goes_left = uint64(columns[uint64(feature), sample] <= threshold)
        left += goes_left
        right += uint64(1) - goes_left
    for moved in range(right):
        samples[left + moved] = spare[moved]
    return np.intp(left)


@_inlined
def _vote(
    labels: np.ndarray,
    samples: np.ndarray,
    start: int,
    stop: int,
    first: int,
    last: int,
    votes: np.ndarray,
) -> None:
    pure = labels[samples[start]] == labels[samples[stop - 1]]
    n_voters = 1 if pure else stop - start
    for place in range(first, last):
        for voter in range(start, start + n_voters):
            votes[samples[place] - len(labels), labels[samples[voter]]] += 1 / n_voters


@_inlined
def _next_random(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Step the SplitMix64 generator: its new state, and 64 random bits."""
    state += uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> uint64(31))
