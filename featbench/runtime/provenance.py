"""When, with what and on what a run was made."""

import platform
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil

from featbench.runtime.digests import library_versions


def provenance(jobs: int, scheduler: str | None) -> dict[str, Any]:
    hardware = {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": _processor(),
        "cores": str(psutil.cpu_count()),
        "memory": f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
        "jobs": "a dask cluster; the hardware here is the client's" if scheduler else str(jobs),
    }
    return {
        "started": datetime.now().astimezone().isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version()} | library_versions(),
        "hardware": hardware,
    }


def _processor() -> str:
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
