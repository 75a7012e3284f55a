"""The whole experiment as a plain script: `python -m benchmarks.script JOB.json`.

A job has a `source`, the `rows` to score and the `splits` that featbench used. The script prints
each row's mean accuracy. Splits run on all cores, unless the grid search inside them does.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.pipeline import make_pipeline

from benchmarks import peers


def load(source):
    if source.suffix == ".npz":
        archive = np.load(source)
        return archive["X"] / (255 if archive["X"].dtype == np.uint8 else 1), archive["y"]
    from PIL import Image

    files = sorted(
        source.glob("s*/*.pgm"), key=lambda file: (int(file.parent.name[1:]), int(file.stem))
    )
    labels = np.array([int(file.parent.name[1:]) for file in files])
    return np.array([np.asarray(Image.open(file)) for file in files]) / 255, labels


def pipeline(row, shape, n_classes):
    settings = dict(row.get("extractor", {"name": "none"}))
    name = settings.pop("name")
    if name == "subpattern_ica":
        return peers.Subpattern(**settings)
    steps = [peers.extractor(name, shape, n_classes, **settings)]
    if "selector" in row:
        from benchmarks.peer_selectors import selector

        steps.append(selector(**row["selector"]))
    return make_pipeline(*steps, peers.classifier(row.get("classifier", "knn")))


def score_rows(rows, inputs, labels, test):
    warnings.simplefilter("ignore")
    train = np.delete(np.arange(len(labels)), test)
    parts = {name: (X[train], X[test]) for name, X in inputs.items()}
    scores = []
    for row in rows:
        X_train, X_test = parts[row.get("extractor", {}).get("name")]
        model = pipeline(row, X_train.shape, len(set(labels))).fit(X_train, labels[train])
        scores.append(np.mean(model.predict(X_test) == labels[test]))
    return scores


def main(job):
    X, labels = load(Path(job["source"]))
    rows, inputs = job["rows"], {}
    for name in {row.get("extractor", {}).get("name") for row in rows}:
        if name in ("lbp", "hog"):
            halves = Parallel(-1)(
                delayed(peers.PER_IMAGE[name])(part) for part in np.array_split(X, 8)
            )
            inputs[name] = np.concatenate(halves)
        else:
            inputs[name] = peers.PER_IMAGE.get(name, np.asarray)(X)
    with Parallel(job["processes"]) as parallel:
        for splits in job["splits"]:
            scores = parallel(delayed(score_rows)(rows, inputs, labels, test) for test in splits)
            print(*np.mean(scores, axis=0))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
