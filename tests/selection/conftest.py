import numpy as np
import pytest

from featbench.selection import CorrelationFilter, GainRatio, RecursiveElimination, ReliefF


@pytest.fixture(params=[CorrelationFilter, GainRatio, ReliefF, RecursiveElimination])
def selector_type(request):
    return request.param


@pytest.fixture
def make_table():
    """Make noise in which the first `n_useful` columns have a different mean in each class."""

    def make(n_samples=90, n_features=12, n_classes=3, n_useful=3, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(n_samples) % n_classes
        X = rng.normal(size=(n_samples, n_features))
        for column in range(n_useful):
            X[:, column] += 2.0 * rng.permutation(n_classes)[y]
        return X, y

    return make
