"""Nearest neighbours with scikit-learn's answers, sooner."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from featbench.classifiers.base import Classifier
from featbench.core.extractor import require_counts
from featbench.core.kernels import class_distances, squared_norms
from featbench.core.samples import slices
from featbench.core.sharing import uncharged
from featbench.core.threads import map_pieces
from featbench.errors import ImpossibleError

# Beyond these, scikit-learn's heap or its k-d tree is the faster search.
MOST_NEIGHBORS = 32
TREE_FEATURES, TREE_SAMPLES = 8, 4000
# Below this many queries, converting to float32 costs more than it saves.
FLOAT32_QUERIES = 100


def _screen(
    queries: np.ndarray, train: np.ndarray, labels: np.ndarray, count: int, dtype: type[np.floating]
) -> tuple[np.ndarray, np.ndarray]:
    """Find each query's `count` nearest rows, and whether their labels are beyond rounding."""
    queries, train = queries.astype(dtype, copy=False), train.astype(dtype, copy=False)
    half_norms = squared_norms(train) / 2
    limits = np.finfo(dtype)
    rounding = (train.shape[1] + 4) * limits.eps
    longest = np.sqrt(2 * half_norms.max())

    def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        closeness = queries[rows] @ train.T
        closeness -= half_norms
        each = np.arange(len(closeness))
        nearest = np.empty((len(each), count), dtype=np.intp)
        for place in range(count):
            nearest[:, place] = found = closeness.argmax(axis=1)
            last = closeness[each, found]
            closeness[each, found] = -np.inf
        error = rounding * longest * (np.sqrt(squared_norms(queries[rows])) + longest / 2)
        threshold = last - error - limits.tiny
        certain = closeness.max(axis=1) < threshold
        if count == 1 and not certain.all():  # a rival of the same class changes nothing
            doubt = ~certain
            settled = (closeness[doubt] < threshold[doubt, None]) | (
                labels == labels[nearest[doubt]]
            )
            certain[doubt] = settled.all(axis=1)
        return nearest, certain

    step = int(np.clip((1 << 18) // len(train), 128, 512))
    nearest, certain = zip(*map_pieces(search, slices(len(queries), step)), strict=True)
    return np.concatenate(nearest), np.concatenate(certain)


class NearestNeighbors(Classifier):
    """The majority class of the nearest training samples.

    Euclidean neighbours are sought in float32 with a bound on its error, and then in float64 where
    that left a doubt. Exact ties and other metrics go to `KNeighborsClassifier`.

    Parameters
    ----------
    n_neighbors : int
    metric : str
        Any metric of `KNeighborsClassifier`.
    """

    def __init__(self, n_neighbors: int = 1, metric: str = "euclidean") -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_counts(n_neighbors=self.n_neighbors)
        self.train_, self.labels_ = self._training_data(X, y)
        if self.n_neighbors > len(self.train_):
            raise ImpossibleError(
                f"{self.n_neighbors} neighbours exceed the training samples; the largest possible "
                f"is {len(self.train_)}"
            )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        queries = self._new_features(X)
        if self.n_neighbors == 1:
            return self.classes_[self._neighbor_labels(queries)[:, 0]]
        return self.classes_[self.predict_proba(queries).argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        labels = self._neighbor_labels(self._new_features(X))
        votes = np.zeros((len(labels), len(self.classes_)))
        np.add.at(votes, (np.arange(len(labels))[:, None], labels), 1)
        return votes / self.n_neighbors

    def confidence(self, X: ArrayLike) -> np.ndarray:
        """The winner's share of the votes or, for Euclidean 1-NN, of two distances.

        They are the distances to the nearest class and to the next: 0.5 is a tie, 1 an exact match.
        """
        if self.n_neighbors > 1 or self.metric != "euclidean":
            return self.predict_proba(X).max(axis=1)
        distances = class_distances(self._new_features(X), self.train_, self.labels_)
        two = np.sort(distances, axis=1)[:, :2] + np.finfo(np.float64).tiny
        return two[:, -1] / two.sum(axis=1)

    def _neighbor_labels(self, queries: np.ndarray) -> np.ndarray:
        nearest = np.empty((len(queries), self.n_neighbors), dtype=np.intp)
        doubtful, pending = np.arange(len(queries)), queries
        for dtype in self._precisions(len(queries)):
            with np.errstate(over="ignore", invalid="ignore"):  # either leaves a query in doubt
                nearest[doubtful], certain = _screen(
                    pending, self.train_, self.labels_, self.n_neighbors, dtype
                )
            doubtful, pending = doubtful[~certain], pending[~certain]
            if not len(doubtful):
                return self.labels_[nearest]
        nearest[doubtful] = self._library_search().kneighbors(pending, return_distance=False)
        return self.labels_[nearest]

    def _precisions(self, n_queries: int) -> tuple[type[np.floating], ...]:
        n_train, n_features = self.train_.shape
        suits_tree = n_features <= TREE_FEATURES and min(n_train, n_queries) > TREE_SAMPLES
        if self.metric != "euclidean" or self.n_neighbors > MOST_NEIGHBORS or suits_tree:
            return ()
        return (np.float32, np.float64) if n_queries >= FLOAT32_QUERIES else (np.float64,)

    def _library_search(self) -> Any:
        with uncharged():
            from sklearn.neighbors import KNeighborsClassifier

        search = KNeighborsClassifier(self.n_neighbors, metric=self.metric)
        return search.fit(self.train_, self.labels_)
