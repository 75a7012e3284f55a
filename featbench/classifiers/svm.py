"""scikit-learn's `SVC`, with its kernel computed by BLAS and its solution kept as plain arrays."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.svm import SVC

from featbench.classifiers.base import Classifier
from featbench.core.kernels import kernel_matrix, resolve_gamma
from featbench.core.samples import slices
from featbench.core.threads import map_pieces

MAX_ITERATIONS = 10_000_000
# Past this many training samples the kernel matrix is too large, and libsvm computes its own.
MAX_PRECOMPUTED = 6000


class Solution(NamedTuple):
    """A one-against-one machine, in libsvm's layout.

    `support` holds the training rows that matter, class by class, `counts` of each.
    """

    support: np.ndarray
    counts: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray

    def margins(self, kernel: np.ndarray) -> np.ndarray:
        """From (n_samples, n_support) kernel values, each class's margin over each other one.

        The result is (n_classes, n_classes, n_samples), and antisymmetric.
        """
        n_classes, ends = len(self.counts), np.cumsum(self.counts)
        sums = np.zeros((n_classes, n_classes, len(kernel)))
        rivals = ~np.eye(n_classes, dtype=bool)
        sums[rivals] = np.concatenate(
            [
                self.coefficients[:, start:end] @ kernel[:, start:end].T
                for start, end in zip(ends - self.counts, ends, strict=True)
            ]
        )
        first, second = np.triu_indices(n_classes, 1)
        pairs = sums[first, second] + sums[second, first] + self.intercepts[:, None]
        # libsvm gives a margin of exactly 0 to the second class.
        pairs[pairs == 0] = -np.finfo(np.float64).tiny
        sums[first, second], sums[second, first] = pairs, -pairs
        return sums


def winners(margins: np.ndarray) -> np.ndarray:
    return (margins > 0).sum(axis=1).argmax(axis=0)


def solve(machine: SVC, train: np.ndarray, labels: np.ndarray, checked: bool = False) -> Solution:
    """Fit `machine` on features, or on their kernel matrix if that is what it takes."""
    with config_context(assume_finite=True, skip_parameter_validation=checked):
        machine.fit(train, labels)
    sign = -1 if len(machine.classes_) == 2 else 1  # scikit-learn turns a two-class machine round
    return Solution(
        machine.support_, machine.n_support_, sign * machine.dual_coef_, sign * machine.intercept_
    )


class SVM(Classifier):
    """A support vector machine with the settings and the answers of `sklearn.svm.SVC`.

    Parameters
    ----------
    C : float
    gamma : float, "scale" or "auto"
    kernel : {"rbf", "linear", "poly", "sigmoid"}
    class_weight : "balanced", optional
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        kernel: str = "rbf",
        class_weight: str | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.kernel = kernel
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        train, labels = self._training_data(X, y)
        return self._fit(train, labels, self.C, resolve_gamma(self.gamma, train))

    def predict(self, X: ArrayLike) -> np.ndarray:
        found, _ = self._decide(X)
        return self.classes_[found]

    def confidence(self, X: ArrayLike) -> np.ndarray:
        """The winning class's narrowest margin over another class."""
        return self._decide(X)[1]

    def _machine(self, n_samples: int, C: float, gamma: float) -> SVC:
        kernel = "precomputed" if n_samples <= MAX_PRECOMPUTED else self.kernel
        return SVC(
            C=C, gamma=gamma, kernel=kernel, class_weight=self.class_weight, max_iter=MAX_ITERATIONS
        )

    def _fit(self, train: np.ndarray, labels: np.ndarray, C: float, gamma: float) -> Self:
        machine = self._machine(len(train), C, gamma)
        precomputed = machine.kernel == "precomputed"
        inputs = kernel_matrix(train, train, self.kernel, gamma) if precomputed else train
        self.support_, *solution = solve(machine, inputs, labels)
        self.n_support_, self.dual_coef_, self.intercept_ = solution
        self.support_vectors_, self.gamma_ = train[self.support_], gamma
        return self

    def _decide(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        queries = self._new_features(X)
        solution = Solution(self.support_, self.n_support_, self.dual_coef_, self.intercept_)

        def decide(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            kernel = kernel_matrix(queries[rows], self.support_vectors_, self.kernel, self.gamma_)
            margins = solution.margins(kernel)
            found, each = winners(margins), np.arange(len(kernel))
            margins[found, found, each] = np.inf
            return found, margins[found, :, each].min(axis=1)

        step = min(256, (1 << 22) // len(self.classes_) ** 2)
        found, margins = zip(*map_pieces(decide, slices(len(queries), step)), strict=True)
        return np.concatenate(found), np.concatenate(margins)
