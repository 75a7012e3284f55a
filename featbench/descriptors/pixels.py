"""The baseline of no extraction at all."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from featbench.core.extractor import Extractor, Images, flat_values


class Pixels(Extractor):
    """Each image flattened row by row."""

    needs_images = False

    def fit(self, X: Images, y: ArrayLike | None = None) -> Self:
        self._training_samples(X)
        return self

    def transform(self, X: Images) -> np.ndarray:
        return flat_values(self._new_samples(X))
