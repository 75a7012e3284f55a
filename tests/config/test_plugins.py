import sys

import pytest

import featbench
from featbench.errors import InputError

ALWAYS = """
import numpy as np
from answers import ANSWER

class Always:
    def __init__(self, shift=0):
        self.shift = shift
    def fit(self, X, y):
        X[:] = 0
    def predict(self, X):
        return np.full(len(X), ANSWER + self.shift)
"""


@pytest.fixture
def study(photos, workdir):
    folder = workdir / "study"
    folder.mkdir()
    (folder / "mine.py").write_text(ALWAYS)
    (folder / "answers.py").write_text("ANSWER = 1")
    (folder / "a.yaml").write_text(
        "dataset: ../photos\nclassifier: [{name: mine.Always, shift: [0, 9]}, knn]"
    )
    return folder


def test_a_class_beside_the_config_runs_and_cannot_harm_other_rows(study):
    summary = featbench.run(study / "a.yaml", figures=False).summary
    assert [line["status"] for line in summary] == ["ok", "failed", "ok"]
    assert "one of the training labels" in summary[1]["notes"]
    alone = featbench.run(
        study / "a.yaml", overrides=["classifier=knn"], figures=False, cache=False
    )
    assert summary[2]["accuracy"] == alone.summary[0]["accuracy"] > summary[0]["accuracy"]


def test_editing_what_it_imports_gives_fresh_results(study):
    def answer():
        return (
            featbench.run(study / "a.yaml", figures=False).results.rows[0].outcomes[0].predicted[0]
        )

    assert answer() == 1
    (study / "answers.py").write_text("ANSWER = 2")
    assert answer() == 2
    (study / "answers.py").write_text("ANSWER = 1")
    assert answer() == 1


@pytest.mark.parametrize(
    "name",
    [
        "os.system",
        "subprocess.Popen",
        "numpy.save",
        "numpy.ndarray",
        "sklearn.decomposition.PCA",
        "this.s",
        "pytest.__main__.x",
    ],
)
def test_only_estimator_classes_are_accepted(read, name):
    with pytest.raises(InputError, match=r"line 1: .* is not an estimator class"):
        read(f"classifier: {{name: {name}, command: touch x}}")
    assert "this" not in sys.modules


def test_a_broken_file_is_named(study):
    (study / "mine.py").write_text("def (")
    with pytest.raises(InputError, match=r"cannot import 'mine\.Always' \(SyntaxError"):
        featbench.check(study / "a.yaml")


def test_library_classes_serve_as_any_step(photos, run):
    summary = run(
        dataset=photos,
        extractor=[
            {"name": "pca", "components": 9},
            {"name": "sklearn.decomposition.PCA", "n_components": 9},
        ],
        scaler="sklearn.preprocessing.StandardScaler",
        selector={"name": "sklearn.feature_selection.SelectKBest", "k": 6},
        classifier="sklearn.naive_bayes.GaussianNB",
    ).summary
    assert summary[0]["accuracy"] == summary[1]["accuracy"] > 0.4
