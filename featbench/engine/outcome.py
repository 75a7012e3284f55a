"""What one row gives on one split."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

Status = Literal["ok", "skipped", "failed"]
TIMES = ("extract_s", "select_s", "fit_s", "predict_s")


class Selection(NamedTuple):
    """Every feature that a selector saw, its score (higher is better), and whether it was kept."""

    features: list[str]
    scores: np.ndarray
    selected: np.ndarray


@dataclass(frozen=True, eq=False)
class Outcome:
    """A row's predictions on a split, or the reason why there are none.

    Attributes
    ----------
    predicted : ndarray of shape (n_test,) or None
        Class indices, in the order of the split's test samples. None unless the status is ok.
    seconds : dict
        CPU seconds for each of `TIMES`.
    tuned : dict
        The values chosen inside the training part, by column name such as `classifier.C`.
    importance : dict
        The classifier's impurity importance of each feature that reached it, if it has any.
    pictures : dict
        What the extractor learnt, by name: `eigenimages`, `base_images` and `wavelet_bands` are
        (n_pictures, height, width), and `block_weights` is (rows, columns). First split only.
    """

    status: Status = "ok"
    notes: tuple[str, ...] = ()
    predicted: np.ndarray | None = None
    n_components: int | None = None
    n_features: int | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    selection: Selection | None = None
    importance: dict[str, float] = field(default_factory=dict)
    pictures: dict[str, np.ndarray] = field(default_factory=dict)
