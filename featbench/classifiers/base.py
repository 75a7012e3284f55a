"""Input checks for the classifiers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


def _is_clean(X: Any) -> bool:
    """Whether scikit-learn's checks, which outlast a small fit, would pass X through unchanged."""
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size > 0
    return is_matrix and X.flags.c_contiguous and bool(np.isfinite(np.vdot(X, X)))


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier that works on float64 features and class indices."""

    def _training_data(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        y_is_clean = type(y) is np.ndarray and y.dtype.kind in "iuU" and y.ndim == 1
        if y_is_clean and _is_clean(X) and len(X) == len(y):
            self.n_features_in_ = X.shape[1]
        else:
            X, y = validate_data(self, X, y, dtype=np.float64, order="C")
            check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return X, labels

    def _new_features(self, X: Any) -> np.ndarray:
        if _is_clean(X) and X.shape[1] == getattr(self, "n_features_in_", None):
            return X
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)
