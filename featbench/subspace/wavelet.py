"""PCA on the smooth band of a wavelet transform."""

from functools import cache

import numpy as np
import pywt

from featbench.core.extractor import Images, require_counts
from featbench.core.samples import Samples, slices
from featbench.core.sharing import shared
from featbench.core.threads import for_each_piece
from featbench.errors import ImpossibleError
from featbench.subspace.gpca import PCA
from featbench.subspace.scatter import CACHED_VALUES


@cache
def _smoothing_matrix(length: int, wavelet: str, level: int) -> np.ndarray:
    """The low-pass half of the transform along one axis, (length, band length)."""
    matrix = np.eye(length)
    for _ in range(level):
        matrix = pywt.dwt(matrix, wavelet, mode="symmetric")[0]
    return matrix


@shared
def smooth_bands(images: Samples, wavelet: str, level: int) -> Samples:
    """The LL band of each image. Two matrix products give it without the other three bands."""
    down, across = (_smoothing_matrix(length, wavelet, level) for length in images.shape[1:])
    across = across / images.full_scale
    bands = np.empty((len(images), down.shape[1], across.shape[1]))

    def fill(rows: slice) -> None:
        np.matmul(down.T, images[rows].stored() @ across, out=bands[rows])

    for_each_piece(fill, slices(len(images), CACHED_VALUES // images.sample_size))
    return Samples.of(bands)


class WaveletPCA(PCA):
    """PCA of each image's LL band, with symmetric edges.

    Parameters
    ----------
    wavelet : str
        The name of a discrete wavelet in PyWavelets.
    level : int
        How many times the image is halved.
    n_components, contribution, n_features
        As for `TwoDPCA`.
    """

    needs_images = True

    def __init__(
        self,
        n_components: int | None = None,
        *,
        contribution: float | None = None,
        n_features: int | None = None,
        wavelet: str = "db2",
        level: int = 1,
    ) -> None:
        super().__init__(n_components, contribution=contribution, n_features=n_features)
        self.wavelet = wavelet
        self.level = level

    def pictures(self, X: Images) -> dict[str, np.ndarray]:
        """The LL, LH, HL and HH bands of the first image, at the last level."""
        smooth = np.asarray(self._new_samples(X)[:1])[0]
        for _ in range(self.level):
            smooth, details = pywt.dwt2(smooth, self.wavelet, mode="symmetric")
        return {"wavelet_bands": np.array([smooth, *details], dtype=np.float32)}

    def _prepare(self, samples: Samples) -> Samples:
        require_counts(level=self.level)
        deepest = min(samples.shape[1:]).bit_length() - 1
        if self.level > deepest:
            raise ImpossibleError(
                f"level {self.level} leaves nothing of the image; the largest possible is {deepest}"
            )
        return smooth_bands(samples, self.wavelet, self.level)
