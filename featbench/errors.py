"""The errors that featbench raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class FeatbenchError(Exception):
    """The root error. Its message gives the place, the cause and the fix."""


class InputError(FeatbenchError, ValueError):
    """A config, a dataset, a model or an argument cannot be used as it stands."""


class ImpossibleError(InputError):
    """A setting cannot exist for this data. A run skips the row and quotes the message."""


def suggest(found: str, allowed: Iterable[str]) -> str:
    """Finish a message about an unknown name with the nearest one and the full choice."""
    names = list(allowed)
    nearest = get_close_matches(found.lower(), names, n=1)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{guess}Choose from: {', '.join(names)}."
