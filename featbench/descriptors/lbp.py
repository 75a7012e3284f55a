"""Histograms of local binary patterns."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from skimage.feature import local_binary_pattern

from featbench.core.extractor import Extractor, Images, block_grid, require_counts, require_finite

LEVELS = 65535


class LBP(Extractor):
    """The histogram of scikit-image's uniform patterns in each block of the image.

    The features are the square roots of the shares, which makes Euclidean distance suit them.

    Parameters
    ----------
    points : int
        How many neighbours a pixel is compared with.
    radius : float
        How far away they are, in pixels.
    blocks : (rows, columns)
    """

    def __init__(
        self, points: int = 8, radius: float = 2.0, blocks: tuple[int, int] = (4, 4)
    ) -> None:
        self.points = points
        self.radius = radius
        self.blocks = blocks

    def fit(self, X: Images, y: ArrayLike | None = None) -> Self:
        require_counts(points=self.points)
        grid = block_grid(self._training_samples(X).shape[1:], self.blocks)
        self.n_patterns_ = self.points * (self.points - 1) + 3
        self.block_of_pixel_ = np.empty(self.sample_shape_, dtype=np.intp)
        for number, block in enumerate(grid):
            self.block_of_pixel_[block] = number
        return self

    def transform(self, X: Images) -> np.ndarray:
        images = require_finite(np.asarray(self._new_samples(X)))
        areas = np.bincount(self.block_of_pixel_.ravel()).repeat(self.n_patterns_)
        counts = [np.bincount(self._bins(image), minlength=len(areas)) for image in images]
        return np.sqrt(np.array(counts) / areas)

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        shape = (self.blocks[0] * self.blocks[1], self.n_patterns_)
        names = [f"lbp_{block + 1}_{pattern + 1}" for block, pattern in np.ndindex(shape)]
        return np.array(names, dtype=object)

    def _bins(self, image: np.ndarray) -> np.ndarray:
        # Whole levels keep rounding from deciding between neighbours that are equal.
        levels = np.rint(image * LEVELS).astype(np.int64)
        patterns = local_binary_pattern(levels, self.points, self.radius, method="nri_uniform")
        return (self.block_of_pixel_ * self.n_patterns_ + patterns.astype(np.intp)).ravel()
