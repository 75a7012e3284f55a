import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("FEATBENCH_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    """The folder of public datasets that data/README.md describes."""
    folder = os.environ.get("FEATBENCH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set FEATBENCH_DATA to the folder of public datasets")
    return Path(folder).resolve()
