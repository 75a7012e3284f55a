"""What a figure shows, as plain data that a worker can draw."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np


class Series(NamedTuple):
    """Points along numbers or names. With no `x`, one value that holds all along the axis."""

    label: str
    x: list[float] | list[str]
    y: list[float]
    spread: list[float]


class Panel(NamedTuple):
    title: str
    series: list[Series]


class Lines(NamedTuple):
    panels: list[Panel]
    x_label: str
    y_label: str
    ceiling: float | None = None


class Bars(NamedTuple):
    """Horizontal bars, a group for each name. `y_label` is what their length measures."""

    panels: list[Panel]
    y_label: str
    ceiling: float | None = None


class Matrix(NamedTuple):
    """Cells shaded by `shades` and, where there is room, printed from `texts`."""

    shades: np.ndarray
    texts: list[list[str]]
    row_names: list[str]
    column_names: list[str]
    y_label: str
    x_label: str
    shade_label: str


class Gallery(NamedTuple):
    """Images in bytes, or in any other scale, which is stretched from black to white."""

    images: list[np.ndarray]
    titles: list[str]


class Chart(NamedTuple):
    """A figure.

    Attributes
    ----------
    name : str
        The start of the file's name.
    experiment : str or None
        The experiment whose part of the page it belongs to.
    notes : list of str
        Printed inside the figure, so that they go wherever it does.
    """

    name: str
    experiment: str | None
    title: str
    content: Lines | Bars | Matrix | Gallery
    notes: list[str]


def file_name(*parts: str) -> str:
    """A name that every file system and LaTeX accept."""
    plain = unicodedata.normalize("NFKD", "-".join(part[:40] for part in parts))
    return re.sub(r"\W+", "-", plain.lower(), flags=re.ASCII).strip("-")
