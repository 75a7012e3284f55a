"""Ordering, numbering and quoting the names of files, classes and columns."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

DIGITS = re.compile(r"([0-9]+)")
SHOWN_LENGTH = 60


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """Sort `2.pgm` before `10.pgm`, in any case."""
    pieces: list = DIGITS.split(name.lower())
    pieces[1::2] = [(len(number := digits.lstrip("0")), number) for digits in pieces[1::2]]
    return pieces, name


def numbered(values: Iterable[Hashable]) -> np.ndarray:
    """Give equal values one number, counting from 0 as they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)


def quoted(text: str) -> str:
    """Show users' text on one short line."""
    return repr(text if len(text) <= SHOWN_LENGTH else f"{text[:SHOWN_LENGTH]}…")


def some(names: Sequence[str], limit: int = 5) -> str:
    """List the first few names and count the rest."""
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def yaml_text(text: str) -> str:
    """Write a value so that it can be pasted into a config."""
    return text if re.fullmatch(r"\w[\w.-]*", text) else "'{}'".format(text.replace("'", "''"))
