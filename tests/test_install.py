"""The built package, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_a_wheel_runs_a_shipped_config(workdir):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(workdir), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("site")
    small = ["--set", "dataset.source.classes=3", "--set", "protocol.repeats=2"]
    script = (
        "import featbench.cli, featbench.config.reader as reader\n"
        "assert 'site/featbench/configs' in reader.find_config('opera_exp1').as_posix()\n"
        "featbench.cli.main()"
    )
    command = [sys.executable, "-c", script, "run", "opera_exp1", *small]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(workdir / "site")}, check=True)
    assert "Generalised PCA" in (workdir / "results/opera_exp1/report.html").read_text("utf-8")
