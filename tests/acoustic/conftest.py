import numpy as np
import pytest

from featbench.acoustic import Acoustic447
from featbench.acoustic.columns import COLUMNS
from featbench.datasets.synthetic_music import compose


@pytest.fixture(scope="session")
def features():
    """From a signal, and any settings, to its columns by name."""

    def describe(signal, **settings):
        return dict(zip(COLUMNS, Acoustic447(**settings).transform([signal])[0], strict=True))

    return describe


@pytest.fixture(scope="session")
def music():
    """Seven seconds with exact 16-bit samples and no digital silence."""
    return np.round(compose(1, 3, 7.0, seed=0) * 32768) / np.float32(32768)
