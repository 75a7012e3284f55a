"""Deciding which samples stay: bad files, duplicates, and what must share a side of a split."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from featbench.datasets.catalogues import leave_out, place_of, with_note
from featbench.datasets.dataset import Catalogue, Listing
from featbench.datasets.names import counted, numbered, some
from featbench.errors import InputError

COPY_OF = "it is identical to"


def refuse_bad_files(listing: Listing, faults: dict[int, str]) -> None:
    """Name every file that cannot be read, unless they are to be skipped and others remain."""
    samples = listing.catalogue.samples
    all_bad = len(faults) == len(samples)
    if not faults or (listing.spec.on_bad_file == "skip" and not all_bad):
        return
    lines = "".join(f"\n  {samples[row]}: {faults[row]}" for row in sorted(faults))
    skip = "" if all_bad else ", or add 'on_bad_file: skip' to the dataset"
    raise InputError(
        f"{place_of(listing.spec)}: cannot read {len(faults):,} of "
        f"{counted(len(samples), 'file')}:{lines}\n"
        f"Repair or remove such files{skip}."
    )


def screen_files(
    listing: Listing, keys: Sequence[Hashable], faults: dict[int, str]
) -> tuple[Catalogue, np.ndarray]:
    """Leave out bad files and, by default, copies. `keys` are equal where the content is.

    Returns the catalogue, and the rows of the listing that are in it.
    """
    catalogue, rows = leave_out(listing.catalogue, faults)
    if faults:
        catalogue = with_note(catalogue, f"Left out as unreadable: {counted(len(faults), 'file')}.")
    if listing.spec.duplicates == "keep" or not listing.labelled:
        return catalogue, rows
    reasons = _reasons_to_drop(catalogue, _sets_of_copies([keys[row] for row in rows.tolist()]))
    catalogue, kept = leave_out(catalogue, reasons)
    if reasons:
        note = f"Left out as duplicates: {counted(len(reasons), 'sample')}."
        catalogue = with_note(catalogue, f"{note} 'duplicates: keep' keeps them.")
    if len(catalogue.classes) < 2:
        causes = [f"{name} ({reason})" for name, reason in catalogue.left_out.items()]
        raise InputError(
            f"{place_of(listing.spec)}: fewer than two classes remain without {some(causes)}. "
            "Recognition needs at least two, each with readable samples of its own."
        )
    return catalogue, rows[kept]


def tie_copies(listing: Listing, catalogue: Catalogue, keys: Sequence[Hashable]) -> Catalogue:
    """Put identical samples in one unit, together with their groups."""
    copies = _sets_of_copies(keys)
    if not copies:
        return catalogue
    units = _merged(np.arange(len(keys)) if catalogue.units is None else catalogue.units, copies)
    catalogue = replace(catalogue, units=units)
    if not listing.labelled:
        return catalogue
    named = [" = ".join(catalogue.samples[row] for row in rows[:3]) for rows in copies]
    catalogue = with_note(
        catalogue,
        f"Identical samples stay on one side of each random split: {some(named)}.",
    )
    tested = catalogue.predefined_test
    if tested is None:
        return catalogue
    leaked = [row for rows in copies if not tested[rows].all() for row in rows if tested[row]]
    if not leaked:
        return catalogue
    found = f"In the predefined split, {counted(len(leaked), 'test sample')} had a training copy"
    if listing.spec.duplicates == "keep":
        return with_note(catalogue, f"{found}. The split is as published, so it is optimistic.")
    moved = tested & np.isin(units, units[leaked])
    note = f"{found}, so {moved.sum():,} moved to the training part."
    return with_note(replace(catalogue, predefined_test=tested & ~moved), note)


def _sets_of_copies(keys: Sequence[Hashable]) -> list[list[int]]:
    first: dict[Hashable, int] = {}
    copies: dict[int, list[int]] = {}
    for row, key in enumerate(keys):
        if (original := first.setdefault(key, row)) != row:
            copies.setdefault(original, [original]).append(row)
    return list(copies.values())


def _reasons_to_drop(catalogue: Catalogue, copies: list[list[int]]) -> dict[int, str]:
    reasons = {}
    samples, labels, tested = catalogue.samples, catalogue.labels, catalogue.predefined_test
    for rows in copies:
        kept = rows[0] if tested is None else rows[int(tested[rows].argmin())]
        rival = next((row for row in rows if labels[row] != labels[kept]), None)
        for row in rows:
            if rival is not None:
                other = rival if labels[row] == labels[kept] else kept
                reasons[row] = f"{COPY_OF} {samples[other]}, which has another label"
            elif row != kept:
                reasons[row] = f"{COPY_OF} {samples[kept]}"
    return reasons


def _merged(units: np.ndarray, copies: list[list[int]]) -> np.ndarray:
    """Join the units that any set of copies touches, by union-find."""
    parents = list(range(units.max() + 1))

    def root(unit: int) -> int:
        while parents[unit] != unit:
            parents[unit] = parents[parents[unit]]
            unit = parents[unit]
        return unit

    for rows in copies:
        first, *others = units[rows].tolist()
        for unit in others:
            parents[root(unit)] = root(first)
    return numbered(map(root, units.tolist()))
