"""How much memory there is to use."""

from contextlib import suppress
from pathlib import Path

import psutil


def available_bytes() -> int:
    """What the machine has free, or less if a container or a batch job sets a limit."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":/")[2])
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such file, or the word "max"
                limits.append(int(Path("/sys/fs/cgroup", group, "memory.max").read_text()))
    return min(limits)
