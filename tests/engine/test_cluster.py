"""A scheduler and two workers, all on the loopback address, in a folder with none of the data."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import featbench
from featbench.engine import cluster
from featbench.errors import InputError

pytest.importorskip("distributed")

PAUSING = """
import time
from sklearn.naive_bayes import GaussianNB
class Pausing(GaussianNB):
    def fit(self, X, y):
        time.sleep(0.1)
        return super().fit(X, y)
"""


@pytest.fixture
def scheduler(tmp_path_factory):
    folder, processes = tmp_path_factory.mktemp("cluster"), []
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *local]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        for _ in range(2):
            start("worker", "--scheduler-file", "address.json", "--nthreads", "1", "--no-nanny")
        file, deadline = folder / "address.json", time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        with cluster.connection(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_scores_even_if_a_worker_is_killed(
    scheduler, photos, workdir, private_cache
):
    address, worker = scheduler
    (workdir / "pausing.py").write_text(PAUSING)
    music = {"name": "synthetic-music", "classes": 3, "per_class": 4, "duration_s": 1}
    config = {
        "protocol": {"repeats": 8},
        "classifier": ["knn", "pausing.Pausing"],
        "experiments": {
            "images": {"dataset": photos, "extractor": ["pca", "lbp"]},
            "audio": {"dataset": music, "scaler": "standard"},
        },
    }
    featbench.run(config, out="local", cache=False, figures=False)
    with ThreadPoolExecutor(1) as executor:
        remote = executor.submit(
            featbench.run, config, out="remote", figures=False, scheduler=address
        )
        while len(list(private_cache.glob("*/*"))) < 35 and not remote.done():
            time.sleep(0.01)
        assert not remote.done(), remote.result()
        worker.kill()
        assert not remote.result(timeout=120).failed
    assert (workdir / "remote/predictions.csv").read_text() == (
        workdir / "local/predictions.csv"
    ).read_text()


def test_an_unreachable_scheduler_is_a_clear_error(photos, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach a scheduler at"):
            featbench.run({"dataset": photos}, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
