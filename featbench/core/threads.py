"""Threads for the cores that a run's worker processes leave idle.

A run holds BLAS to one thread, because its rounding depends on how many it has. Large jobs are cut
into pieces of a fixed size instead, so their result is the same on any number of threads.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

from featbench.core.sharing import unshared

Piece = TypeVar("Piece")
Result = TypeVar("Result")

# How many threads the running task may use at this moment.
thread_allowance: ContextVar[Callable[[], int]] = ContextVar("threads", default=lambda: 1)


def map_pieces(function: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
    """Yield `function(piece)` in order. Worth using where `function` releases the GIL."""
    for done, piece in enumerate(pieces):
        threads = min(thread_allowance.get()(), len(pieces) - done)
        if threads > 1:
            with ThreadPoolExecutor(threads) as executor:
                yield from executor.map(function, pieces[done:])
            return
        with unshared():
            result = function(piece)
        yield result
