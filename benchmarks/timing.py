"""Timing featbench and a peer side by side."""

import os
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Any

DATA = Path(os.environ.get("FEATBENCH_DATA", "data")).resolve()
BURST_S = 0.4


@dataclass(frozen=True)
class Comparison:
    """One line of the benchmark table. `agreement` says what was compared, and how it came out."""

    name: str
    peer: str
    target: float
    ours_s: float
    peer_s: float
    ours_mb: float
    peer_mb: float
    agrees: bool
    agreement: str

    @property
    def ratio(self) -> float:
        return self.peer_s / self.ours_s


def compare(
    name: str,
    ours: Callable[[], Any],
    peer_name: str,
    peer: Callable[[], Any],
    agree: Callable[[Any, Any], tuple[bool, str]],
    *,
    target: float = 2.0,
    budget_s: float = 2.0,
) -> Comparison:
    """Time two calls in turn, warm, and keep the best time of each.

    Memory is the peak that Python and NumPy allocate during the warm-up call.
    """
    (our_answer, ours_mb), (peer_answer, peer_mb) = _traced(ours), _traced(peer)
    rounds: list[tuple[float, float]] = []
    start = perf_counter()
    while perf_counter() - start < budget_s:
        rounds.append((_seconds(ours), _seconds(peer)))
    ours_s, peer_s = map(min, zip(*rounds, strict=True))
    verdict = agree(our_answer, peer_answer)
    return Comparison(name, peer_name, target, ours_s, peer_s, ours_mb, peer_mb, *verdict)


def _traced(call: Callable[[], Any]) -> tuple[Any, float]:
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _seconds(call: Callable[[], Any]) -> float:
    """The best of a burst, long enough for the other side's idle threads to stop spinning."""
    best, end = inf, perf_counter() + BURST_S
    while (start := perf_counter()) < end:
        call()
        best = min(best, perf_counter() - start)
    return best
