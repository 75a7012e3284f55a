"""The other commands, each beside the nearest thing that a user would otherwise run."""

import csv
import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.inputs import ORL, TURKISH
from benchmarks.processes import FEATBENCH, PYTHON, best_of, measure, side_by_side
from benchmarks.timing import DATA

NOTHING_TO_COMPARE = (True, "–")
SKLL = os.environ.get("FEATBENCH_SKLL")
SKLL_CONFIG = """
[General]
experiment_name = peer
task = cross_validate
[Input]
train_file = {folder}/table.csv
folds_file = {folder}/folds.csv
learners = ["SVC", "LogisticRegression", "RandomForestClassifier"]
fixed_parameters = [{{}}, {{"solver": "lbfgs"}}, {{"n_estimators": 100}}]
feature_scaling = both
[Tuning]
grid_search = false
[Output]
metrics = ["accuracy"]
results = {folder}/skll
logs = {folder}/skll
predictions = {folder}/skll
save_cv_folds = false
"""


def comparisons():
    importing = best_of([PYTHON, "-c", "import sklearn.svm"])
    for command in ("--help", "list", "cache"):
        ours = best_of([*FEATBENCH, command])
        yield side_by_side(command, ours, "import sklearn.svm", importing, NOTHING_TO_COMPARE, 2)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for title, source in (("Yale", "yalefaces"), ("COIL-20", "coil-20-proc")):
            yield from _from_folder_to_model(title, DATA / "images" / source, folder / source)
        yield from _extract(folder)
        yield _figures(folder)
        if SKLL:
            yield _skll(folder)


def _chore(*arguments):
    return best_of([PYTHON, "-m", "benchmarks.chores", *arguments])


def _from_folder_to_model(title, source, folder):
    config, model = folder / "a.yaml", folder / "a.model"
    reading = _chore("read", source)
    for command in (["init", source, "--out", config, "--force"], ["check", config, "--no-cache"]):
        ours = best_of([*FEATBENCH, *command])
        yield side_by_side(
            f"{command[0]}, {title}", ours, "reading the images", reading, NOTHING_TO_COMPARE, 1
        )
    pattern = r"^\D+(\d+)"
    dataset = {"source": str(source), "label_pattern": pattern, "duplicates": "keep"}
    config.write_text(
        json.dumps({"dataset": dataset, "extractor": {"name": "pca", "components": 30}})
    )
    training = best_of([*FEATBENCH, "train", config, "--out", model, "--force"])
    peer_training = _chore("train", source, folder / "a.joblib", pattern)
    ours, peer = (
        best_of([*FEATBENCH, "predict", model, source]),
        _chore("predict", source, folder / "a.joblib"),
    )
    found = {
        Path(line["sample"]).name: line["predicted"]
        for line in csv.DictReader(ours.output.splitlines())
    }
    verdict = found == json.loads(peer.output), "same predictions"
    yield side_by_side(f"train, {title}", training, "script", peer_training, verdict, 2)
    yield side_by_side(f"predict, {title}", ours, "script", peer, verdict, 2)


def _extract(folder):
    clips = sorted(DATA.glob("audio/soundtracks/*/*.ogg"))
    for count in (4, 100):
        source = folder / f"{count} clips"
        source.mkdir()
        for clip in clips[:: len(clips) // count]:
            shutil.copy(clip, source)
        command = [
            *FEATBENCH,
            "extract",
            source,
            "--out",
            folder / "a.csv",
            "--force",
            "--no-cache",
        ]
        ours, name = best_of(command), f"extract, {count} clips"
        yield side_by_side(
            name, ours, "librosa script", _chore("extract", source), NOTHING_TO_COMPARE, 2
        )
    yield side_by_side(
        name,
        ours,
        "itself on one core",
        measure([*command, "--jobs", "1"]),
        NOTHING_TO_COMPARE,
        1.7,
    )


def _figures(folder):
    """Not a race: the difference of the two times is what the figures and the page cost."""
    command = [
        *FEATBENCH,
        "run",
        "opera_exp1",
        "--data",
        ORL,
        "--no-cache",
        "--out",
        folder / "out",
    ]
    tables = best_of([*command, "--no-figures"])
    return side_by_side(
        "run opera_exp1, tables only",
        tables,
        "itself with figures",
        best_of(command),
        NOTHING_TO_COMPARE,
        1,
    )


def _skll(folder):
    config = {"dataset": str(TURKISH), "protocol": {"folds": 10}, "scaler": "standard"}
    (folder / "a.yaml").write_text(
        json.dumps(config | {"classifier": ["svm", "logistic", "random_forest"]})
    )
    ours = best_of(
        [
            *FEATBENCH,
            "run",
            folder / "a.yaml",
            "--no-cache",
            "--no-figures",
            "--out",
            folder / "ours",
        ]
    )
    header, *lines = _rows(TURKISH)
    with (folder / "table.csv").open("w", newline="") as file:
        numbered = ([number, *line] for number, line in enumerate(lines, start=2))
        csv.writer(file).writerows([["id", "y", *header[1:]], *numbered])
    folds = [
        f"{line[4]},{line[3]}\n" for line in _rows(folder / "ours/splits.csv") if line[5] == "test"
    ]
    (folder / "folds.csv").write_text("id,fold\n" + "".join(folds))
    (folder / "peer.cfg").write_text(SKLL_CONFIG.format(folder=folder))
    peer = best_of([SKLL, "--local", folder / "peer.cfg"])
    with (folder / "skll/peer_summary.tsv").open() as file:
        theirs = [
            float(line["accuracy"])
            for line in csv.DictReader(file, delimiter="\t")
            if line["fold"] == "average"
        ]
    header, *lines = _rows(folder / "ours/summary.csv")
    gap = np.abs(
        np.subtract([float(line[header.index("accuracy")]) for line in lines], theirs)
    ).max()
    verdict = gap < 0.04, f"rates within {gap:.1%}"
    return side_by_side("run 3 classifiers × 10 folds, Turkish", ours, "SKLL", peer, verdict, 2)


def _rows(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))
