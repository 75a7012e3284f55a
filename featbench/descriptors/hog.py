"""Histograms of oriented gradients."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from skimage.feature import hog

from featbench.core.extractor import Extractor, Images, require_counts, require_finite
from featbench.errors import ImpossibleError

BLOCK_CELLS = 2


class HOG(Extractor):
    """scikit-image's HOG, normalised by L2-Hys over blocks of 2×2 cells.

    Parameters
    ----------
    orientations : int
    cell : int
        The side of a cell in pixels.
    """

    def __init__(self, orientations: int = 9, cell: int = 8) -> None:
        self.orientations = orientations
        self.cell = cell

    def fit(self, X: Images, y: ArrayLike | None = None) -> Self:
        require_counts(orientations=self.orientations, cell=self.cell)
        largest = min(self._training_samples(X).shape[1:]) // BLOCK_CELLS
        if self.cell > largest:
            raise ImpossibleError(
                f"cells of {self.cell} pixels do not fit twice across the image; the largest "
                f"possible is {largest}"
            )
        return self

    def transform(self, X: Images) -> np.ndarray:
        images = require_finite(np.asarray(self._new_samples(X)))
        layout = (self.cell, self.cell), (BLOCK_CELLS, BLOCK_CELLS)
        return np.array([hog(image, self.orientations, *layout) for image in images])

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        rows, columns = (length // self.cell - BLOCK_CELLS + 1 for length in self.sample_shape_)
        count = rows * columns * BLOCK_CELLS**2 * self.orientations
        return np.array([f"hog_{number + 1}" for number in range(count)], dtype=object)
