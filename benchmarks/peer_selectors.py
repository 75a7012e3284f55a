"""Each selector as a competent user would write it. Nothing here imports featbench."""

import numpy as np
from scipy.special import xlogy
from sklearn.feature_selection import RFE, SelectKBest

from benchmarks.peers import classifier, library


def selector(name, features):
    match name:
        case "pca":
            return library("decomposition.PCA", n_components=features, random_state=0)
        case "rfe":
            return RFE(classifier("extra_trees"), n_features_to_select=features)
        case "relieff":
            from fast_select import ReliefF

            return ReliefF(n_features_to_select=features, n_neighbors=10, backend="cpu")
    scores = {"correlation": numpy_correlation, "gain_ratio": numpy_gain_ratio}[name]
    return SelectKBest(scores, k=features)


def numpy_correlation(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    indicators = np.eye(y.max() + 1)[y]
    shares = indicators.mean(axis=0)
    X, indicators = X - X.mean(axis=0), indicators - shares
    norms = np.outer(np.linalg.norm(indicators, axis=0), np.sqrt(np.einsum("ij,ij->j", X, X)))
    return shares @ np.abs(indicators.T @ X / norms)


def numpy_gain_ratio(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    counts = np.arange(len(y) + 1)
    x_log_x = xlogy(counts, counts) / np.log(2)

    def bits(counts: np.ndarray) -> np.ndarray:
        return x_log_x[counts.sum(axis=0)] - x_log_x[counts].sum(axis=0)

    def intervals(values: np.ndarray, indicators: np.ndarray) -> list[np.ndarray]:
        running, cuts = indicators.cumsum(axis=1), np.flatnonzero(np.diff(values))
        whole, below = running[:, -1], running.take(cuts, axis=1)
        if len(cuts):
            left_over = bits(below) + bits(whole[:, None] - below)
            best = left_over.argmin()
            parts = np.column_stack([whole, below[:, best], whole - below[:, best]])
            n_classes = np.count_nonzero(parts, axis=0)
            cost = np.log2(len(cuts) * (3.0 ** n_classes[0] - 2))
            cost += (n_classes * bits(parts) / parts.sum(axis=0)) @ [-1, 1, 1]
            if bits(whole) - left_over[best] > cost:
                sides = (slice(cuts[best] + 1), slice(cuts[best] + 1, None))
                return [
                    part for side in sides for part in intervals(values[side], indicators[:, side])
                ]
        return [whole]

    scores, indicators = np.zeros(X.shape[1]), np.eye(y.max() + 1, dtype=np.int8)[:, y]
    for feature, column in enumerate(X.T.copy()):
        order = column.argsort()
        table = np.column_stack(intervals(column[order], indicators.take(order, axis=1)))
        if table.shape[1] > 1:
            scores[feature] = (bits(table.sum(axis=1)) - bits(table).sum()) / bits(
                table.sum(axis=0)
            )
    return scores
