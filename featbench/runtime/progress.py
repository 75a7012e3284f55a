"""Progress on standard error: a bar in a terminal, an occasional line in a log."""

import logging
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")

REDRAW_S = 0.1
LOG_LINE_S = 10.0

log = logging.getLogger(__name__)


def track(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Pass `items` through, showing how many have come."""
    console = Console(stderr=True)
    # No refresh thread: worker processes are forked while the bar is up.
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    )
    task = bar.add_task(description, total=total)
    shown = monotonic()
    with bar:
        for done, item in enumerate(items, start=1):
            yield item
            if monotonic() - shown > (LOG_LINE_S if bar.disable else REDRAW_S):
                shown = monotonic()
                bar.update(task, completed=done, refresh=True)
                if bar.disable:
                    log.info(f"{description}: {done} of {total}")
