"""Put off importing `scipy.stats`: it is over half of scikit-learn's start-up, and seldom used."""

import sys
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

NAME = "scipy.stats"
# The functions that scikit-learn's SVM imports by name, and never calls.
IMPORTED_EARLY = ("gmean", "rankdata")


class _StandIn(ModuleType):
    """Gives way to the real module as soon as anything in it is used."""

    def __getattr__(self, name: str) -> Any:
        if name == "__path__":
            return self._folders()  # lazily, as every `from scipy.stats import` asks for it
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)  # `inspect` and `pickle` ask these of every module
        if name in IMPORTED_EARLY:
            return lambda *arguments, **options: getattr(_real(), name)(*arguments, **options)
        return getattr(_real(), name)

    def _folders(self) -> Iterator[str]:
        yield from _real().__path__


def _real() -> ModuleType:
    from featbench.core.sharing import uncharged

    if isinstance(sys.modules.get(NAME), _StandIn):
        del sys.modules[NAME]
    with uncharged():
        return import_module(NAME)


def defer_scipy_stats() -> None:
    """For the command line only, since a library should leave its host's imports alone."""
    sys.modules.setdefault(NAME, _StandIn(NAME))
