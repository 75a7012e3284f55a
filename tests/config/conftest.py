import pytest

from featbench.commands.options import configure


@pytest.fixture
def read(workdir):
    """Read YAML from a file. The dataset is `digits` unless the text has one."""

    def read_text(text, *overrides, data=None):
        path = workdir / "study.yaml"
        path.write_text(text if "dataset" in text else f"{text}\ndataset: digits", encoding="utf-8")
        return configure(path, data, None, overrides)

    return read_text


@pytest.fixture
def column(read):
    def values(name, *arguments, **options):
        return [row.settings().get(name) for row in read(*arguments, **options).rows]

    return values
