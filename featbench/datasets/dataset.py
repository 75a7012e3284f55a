"""A dataset, as found and as loaded."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from featbench.config.dataset import DatasetSpec
from featbench.core.samples import Samples

Kind = Literal["image", "audio", "table"]


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Everything about a dataset but its values: what splits and reports need.

    Attributes
    ----------
    samples : list of str
        Each sample's path relative to the source, or a table's line number.
    classes : list of str
        The labels as typed, in natural order. Empty for unlabelled samples.
    labels : ndarray of shape (n_samples,)
        Indices into `classes`.
    groups : list of str or None
        The groups that the user named, or the file that each clip was cut from.
    units : ndarray of shape (n_samples,) or None
        Samples with the same number stay on one side of a split: they share a group, or are
        identical. Numbered from 0 as they first appear. None if every sample stands alone.
    predefined_test : ndarray of bool or None
        Which samples the source marks as its test part.
    left_out : dict
        The reason for each file that is not among the samples.
    notes : list of str
        What a reader of the results should know, such as which files are silent.
    files : list of str or None
        The file that each clip was cut from. None unless the samples are clips.
    """

    name: str
    kind: Kind
    samples: list[str]
    classes: list[str]
    labels: np.ndarray
    groups: list[str] | None = None
    units: np.ndarray | None = None
    predefined_test: np.ndarray | None = None
    generated: bool = False
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: list[str] | None = None


@dataclass(frozen=True, eq=False)
class Listing:
    """The samples that a source names, before any image or sound is decoded.

    Attributes
    ----------
    catalogue : Catalogue
        Provisional: bad files and duplicates are still in it, and no clips are cut.
    contents : sequence
        For each sample its file's path, its values, or the recipe that generates it.
    columns : list of str or None
        A table's feature names.
    labelled : bool
        False if the samples are only to be described or predicted: then no duplicate is dropped.
    """

    spec: DatasetSpec
    catalogue: Catalogue
    contents: Any
    columns: list[str] | None = None
    labelled: bool = True

    @property
    def kind(self) -> Kind:
        return self.catalogue.kind


@dataclass(frozen=True, eq=False)
class Description:
    """Features computed from each sample alone, and so once for all splits."""

    values: Samples
    columns: list[str]
    seconds: float


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in the catalogue's order.

    Attributes
    ----------
    values : Samples
        (n_images, height, width) from 0 to 1, or a table's (n_samples, n_columns). Audio is not
        kept: its shape is (n_samples, 0). Here and in a description, `index` counts from 0.
    columns : list of str or None
        A table's feature names.
    descriptions : list of Description
        One for each per-sample extractor that the dataset was loaded with.
    digest : str
        Changes whenever the samples' content, order, labels or units do.
    """

    catalogue: Catalogue
    values: Samples
    columns: list[str] | None
    descriptions: list[Description]
    digest: str
