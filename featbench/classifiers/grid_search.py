"""An RBF support vector machine whose C and gamma are tuned by cross-validation."""

from collections.abc import Iterable
from typing import NamedTuple, Self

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


class _Distances(NamedTuple):
    """A fold's squared distances: `within` its training part, if they fit, and `across` to it."""

    fold: Fold
    within: np.ndarray | None
    across: np.ndarray

    @classmethod
    def of(cls, fold: Fold) -> Self:
        with unshared():
            fits = len(fold.train) <= MAX_PRECOMPUTED
            within = squared_distances(fold.train, fold.train) if fits else None
            return cls(fold, within, squared_distances(fold.held_out, fold.train))


class GridSearchSVM(SVM):
    """Picks what `GridSearchCV` picks from C = 2⁻⁵ … 2¹⁵ and gamma = `scale` × 2⁻¹⁰ … 2⁸.

    A fold's distances serve every gamma. No larger C is tried once no multiplier is at its bound,
    since the solution can then change no more. A candidate is dropped once perfect scores on its
    remaining folds could not make it the best.

    Parameters
    ----------
    scoring : {"accuracy", "balanced_accuracy", "macro_f1"}
    class_weight : "balanced", optional

    Attributes
    ----------
    tuned_ : dict
        The chosen `C` and `gamma`, and `gamma_factor`, which is gamma over `scale`.
    inner_score_ : float
        Their mean score over the inner folds.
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
        scores = self._score_grid(list(map(_Distances.of, folds)), gammas)
        row, column = divmod(best_candidate(scores.reshape(len(scores), -1)), len(gammas))
        C, gamma = float(C_GRID[row]), float(gammas[column])
        self.inner_score_ = float(scores[:, row, column].mean())
        self.tuned_ = {"C": C, "gamma": gamma, "gamma_factor": float(GAMMA_FACTORS[column])}
        return self._fit(train, labels, C, gamma)

    def _score_grid(self, folds: list[_Distances], gammas: np.ndarray) -> np.ndarray:
        """(n_folds, n_C, n_gammas), with NaN where a candidate could no longer win."""
        finished_losses = [np.inf]

        def score_column(gamma: float) -> np.ndarray:
            scores, losses = [], np.zeros(len(C_GRID))
            for fold in folds:
                # No score exceeds 1, so a loss only grows.
                can_win = losses <= min(finished_losses) + 1e-9
                scores.append(self._score_each_c(fold, gamma, can_win))
                losses += 1 - scores[-1]
            finished_losses.extend(losses[~np.isnan(losses)])
            return np.array(scores)

        return np.dstack(list(map_pieces(score_column, list(gammas))))

    def _score_each_c(self, distances: _Distances, gamma: float, wanted: np.ndarray) -> np.ndarray:
        scores = np.full(len(C_GRID), np.nan)
        if not wanted.any():
            return scores
        fold, within, across = distances
        inputs, kernel = fold.train if within is None else rbf(within, gamma), rbf(across, gamma)
        for turn, place in enumerate(np.flatnonzero(wanted)):
            machine = self._machine(len(inputs), C_GRID[place], gamma)
            solution = solve(machine, inputs, fold.train_labels, checked=turn > 0)
            predicted = machine.classes_[winners(solution.margins(kernel[:, solution.support]))]
            scores[place:] = score(self.scoring, fold.held_out_labels, predicted)
            bounds = C_GRID[place] * machine.class_weight_.repeat(solution.counts)
            if (np.abs(solution.coefficients) < bounds).all():
                break
        return np.where(wanted, scores, np.nan)
