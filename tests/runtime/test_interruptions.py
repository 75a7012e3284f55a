import random
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

COMMAND = [sys.executable, "-m", "featbench", "run", "a.yaml", "--no-figures", "--jobs", "2"]
CONFIG = """
dataset: photos
protocol: {repeats: 30}
extractor: {name: gpca, k: [7, 11]}
classifier: [knn, {name: extra_trees, trees: 10}]
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_killed_and_simultaneous_runs_end_with_the_same_predictions(
    photos, workdir, cli, private_cache
):
    (workdir / "a.yaml").write_text(CONFIG)
    cli(*COMMAND[3:], "--no-cache", "--out", "whole")
    moments = random.Random(0)
    for entries in (1, 30, 60):
        process = subprocess.Popen(COMMAND, stdout=subprocess.DEVNULL)
        wait_until(lambda entries=entries: len(list(private_cache.glob("*/*"))) >= entries)
        time.sleep(moments.random() / 50)
        process.kill()
        process.wait()
    next(private_cache.glob("*/*")).write_bytes(b"damaged")
    together = [subprocess.Popen(COMMAND, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in together] == [0, 0]
    for name in ("predictions.csv", "splits.csv"):
        assert (workdir / "results/a" / name).read_text() == (workdir / "whole" / name).read_text()
    assert [path.name for path in (workdir / "results").iterdir()] == ["a"]


@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_worker_outlives_the_command(photos, workdir, sent, status):
    (workdir / "slow.py").write_text(
        "import pathlib, time\nclass Slow:\n    def fit(self, X, y):\n"
        "        pathlib.Path('started').touch(); time.sleep(600)\n    predict = fit\n"
    )
    (workdir / "a.yaml").write_text("dataset: photos\nclassifier: slow.Slow")
    with psutil.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as process:
        wait_until((workdir / "started").exists)
        workers = process.children(recursive=True)
        process.send_signal(getattr(signal, sent))
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == status
    assert workers
    wait_until(lambda: all(map(is_gone, workers)))
    assert not (workdir / "results/a").exists()
