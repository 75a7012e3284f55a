"""An RBF support vector machine whose C and gamma are tuned by cross-validation."""

from collections.abc import Iterable
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from featbench.classifiers.svm import MAX_PRECOMPUTED, SVM, solve, winners
from featbench.core.kernels import rbf, resolve_gamma, squared_distances
from featbench.core.metrics import score
from featbench.core.sharing import unshared
from featbench.core.threads import map_pieces
from featbench.core.tuning import Fold, best_candidate, inner_folds

C_GRID = 2.0 ** np.arange(-5, 16, 2)
GAMMA_FACTORS = 2.0 ** np.arange(-10, 9, 2)


class GridSearchSVM(SVM):
    """Picks what `GridSearchCV` picks from C = 2⁻⁵ … 2¹⁵ and gamma = `scale` × 2⁻¹⁰ … 2⁸.

    A fold's distances serve every gamma, and no larger C is tried once no multiplier is at its
    bound, since the solution can then change no more.

    Parameters
    ----------
    scoring : {"accuracy", "balanced_accuracy", "macro_f1"}
    class_weight : "balanced", optional

    Attributes
    ----------
    tuned_ : dict
        The chosen `C` and `gamma`, and `gamma_factor`, which is gamma over `scale`.
    inner_scores_ : ndarray of shape (11, 10)
        The mean inner score of each C and gamma.
    """

    def __init__(self, scoring: str = "accuracy", class_weight: str | None = None) -> None:
        super().__init__(class_weight=class_weight)
        self.scoring = scoring

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: np.ndarray | None = None,
        folds: Iterable[Fold] | None = None,
    ) -> Self:
        """Tune and fit. Inner folds keep `groups` whole; `folds` replaces them altogether."""
        train, labels = self._training_data(X, y)
        gammas = resolve_gamma("scale", train) * GAMMA_FACTORS
        folds = inner_folds(train, labels, groups) if folds is None else folds
        scores = np.array([self._score_grid(fold, gammas) for fold in folds])
        row, column = divmod(best_candidate(scores.reshape(len(scores), -1)), len(gammas))
        C, gamma = float(C_GRID[row]), float(gammas[column])
        self.inner_scores_ = scores.mean(axis=0)
        self.tuned_ = {"C": C, "gamma": gamma, "gamma_factor": float(GAMMA_FACTORS[column])}
        return self._fit(train, labels, C, gamma)

    def _score_grid(self, fold: Fold, gammas: np.ndarray) -> np.ndarray:
        with unshared():
            precomputed = len(fold.train) <= MAX_PRECOMPUTED
            within = squared_distances(fold.train, fold.train) if precomputed else None
            across = squared_distances(fold.held_out, fold.train)
        column = partial(self._score_each_c, fold, within, across)
        return np.transpose(list(map_pieces(column, list(gammas))))

    def _score_each_c(
        self, fold: Fold, within: np.ndarray | None, across: np.ndarray, gamma: float
    ) -> np.ndarray:
        inputs, kernel = fold.train if within is None else rbf(within, gamma), rbf(across, gamma)
        scores = np.empty(len(C_GRID))
        for place, C in enumerate(C_GRID):
            machine = self._machine(len(inputs), C, gamma)
            solution = solve(machine, inputs, fold.train_labels, checked=place > 0)
            predicted = machine.classes_[winners(solution.margins(kernel[:, solution.support]))]
            scores[place:] = score(self.scoring, fold.held_out_labels, predicted)
            bounds = C * machine.class_weight_.repeat(solution.counts)
            if (np.abs(solution.coefficients) < bounds).all():
                break
        return scores
