"""Plain scripts for reading, training, predicting and extracting: `python -m benchmarks.chores`."""

import json
import re
import sys
from pathlib import Path

import numpy as np


def read(folder):
    from PIL import Image

    files = [file for file in sorted(Path(folder).iterdir()) if file.suffix != ".txt"]
    pixels = [np.asarray(Image.open(file).convert("L")).ravel() for file in files]
    return [file.name for file in files], np.array(pixels) / 255


def train(folder, out, pattern):
    import joblib
    from sklearn.decomposition import PCA
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    names, X = read(folder)
    labels = [re.search(pattern, name)[1] for name in names]
    joblib.dump(make_pipeline(PCA(30), KNeighborsClassifier(1)).fit(X, labels), out)


def predict(folder, model):
    import joblib

    names, X = read(folder)
    print(json.dumps(dict(zip(names, joblib.load(model).predict(X).tolist(), strict=True))))


def describe(file):
    import librosa

    from benchmarks.librosa_script import librosa_features

    return np.hstack(list(librosa_features(librosa.load(file, sr=44100)[0]).values()))


def extract(folder):
    from joblib import Parallel, delayed

    np.savetxt(sys.stdout, Parallel(-1)(map(delayed(describe), sorted(Path(folder).iterdir()))))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
