"""The test part of a split, which may be far too large to hold as float64."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from featbench.core.samples import Samples, slices
from featbench.core.sharing import unshared

WHOLE_VALUES = 50_000_000
BLOCK_VALUES = 8_000_000

Transform = Callable[[Any], np.ndarray]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Test samples, and the transforms that are put off because their output would be too large."""

    source: Samples | np.ndarray
    pending: tuple[Transform, ...] = ()
    widest: int = 0

    def map(self, function: Transform) -> np.ndarray:
        """Apply `function` to the samples: at once if they are few, else a block at a time."""
        width = max(self.widest, prod(self.source.shape[1:]))
        if len(self.source) * width <= WHOLE_VALUES:
            return function(self.source)
        results = []
        with unshared():
            for rows in slices(len(self.source), BLOCK_VALUES // width):
                block = self.source[rows]
                for transform in self.pending:
                    block = transform(block)
                results.append(function(block))
        return np.concatenate(results)

    def through(self, transform: Transform, width: int) -> "HeldOut":
        """The samples after `transform`, which gives each of them `width` features."""
        if len(self.source) * width <= WHOLE_VALUES:
            return HeldOut(self.map(transform))
        return HeldOut(self.source, (*self.pending, transform), max(self.widest, width))
