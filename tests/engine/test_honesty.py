"""Nothing is learnt from test samples, and scores depend on the row alone."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from featbench.engine import held_out

SELECTORS = [{"name": name, "features": 10} for name in ("correlation", "gain_ratio", "relieff")]
SELECTORS.append({"name": "rfe", "features": 10, "step": 20})
SWEEP = {
    "extractor": [
        {"name": ["pca", "2dpca", "wavelet_pca"], "components": [3, 10]},
        {"name": "ica", "components": 8, "keep": [3, 5]},
        {"name": "lbp", "radius": 1},
    ],
    "classifier": ["knn", "svm", {"name": "extra_trees", "trees": 5}],
    "protocol": {"repeats": 2},
}


def predictions(done):
    return [[list(each.predicted) for each in row.outcomes] for row in done.results.rows]


def test_scores_do_not_depend_on_jobs_the_cache_or_other_rows(photos, run):
    expected = predictions(run(dataset=photos, **SWEEP))
    for _ in range(2):
        assert predictions(run(dataset=photos, jobs=2, cache=True, **SWEEP)) == expected
    alone = SWEEP | {"extractor": {"name": "ica", "components": 8, "keep": 5}}
    assert predictions(run(dataset=photos, **alone)) == expected[21:24]


@pytest.mark.parametrize("whole_values", [10, 200])
def test_a_test_part_taken_in_blocks_scores_the_same(photos, run, monkeypatch, whole_values):
    expected = predictions(run(dataset=photos, scaler="standard", **SWEEP))
    monkeypatch.setattr(held_out, "WHOLE_VALUES", whole_values)
    monkeypatch.setattr(held_out, "BLOCK_VALUES", 800)
    assert predictions(run(dataset=photos, scaler="standard", **SWEEP)) == expected


def test_shuffled_labels_score_at_chance(workdir, run):
    from sklearn.datasets import load_digits

    images, labels = load_digits().images[:600], np.random.default_rng(0).permutation(600) % 4
    np.savez("shuffled.npz", X=images / 16, y=labels)
    extractor = [{"name": "gpca", "k": 4}, "lda", {"name": "ica", "components": 9, "keep": 3}]
    summary = run(dataset="shuffled.npz", extractor=extractor, classifier=["knn", "svm"]).summary
    assert [line["accuracy"] for line in summary] == pytest.approx([0.25] * 6, abs=0.07)


def test_selection_on_noise_is_at_chance_unless_it_sees_everything(table, run):
    gains = []
    for seed in range(3):
        noise = table(np.random.default_rng(seed).normal(size=(100, 447)), np.arange(100) % 2)
        selectors = [each | {"fit_on": ["train", "all"]} for each in SELECTORS]
        done = run(
            dataset=noise, protocol={"folds": 5}, selector=selectors, classifier="svm", jobs=2
        )
        assert ["optimistic" in line["notes"] for line in done.summary] == [False, True] * 4
        gains.append([line["accuracy"] - 0.5 for line in done.summary])
    honest, optimistic = np.mean(gains, axis=0).reshape(4, 2).T
    assert np.abs(honest).max() < 0.1
    assert np.delete(optimistic, 1).min() > 0.12


def test_changing_test_samples_changes_nothing_that_was_fitted(table, run):
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(60, 30)), np.arange(60) % 3
    features[:, :4] += labels[:, None]
    keys = {
        "protocol": {"train_per_class": 12, "order": "first"},
        "extractor": ["none", "lda", "pca"],
        "scaler": "quantile",
        "selector": [each | {"features": {"tune": [1, 2]}} for each in SELECTORS[:3]]
        + [{"name": "rfe", "step": 10}],
        "classifier": {"name": "extra_trees", "trees": 5},
    }

    def fitted():
        outcomes = [
            row.outcomes[0] for row in run(dataset=table(features, labels), **keys).results.rows
        ]
        return [
            (list(each.selection.scores), each.tuned, each.importance, each.predicted[0])
            for each in outcomes
        ]

    before = fitted()
    features[37:], labels[37:] = random.normal(50, 9, (23, 30)), random.permutation(labels[37:])
    assert fitted() == before


@pytest.mark.parametrize("grouped", [False, True])
def test_tuning_is_grid_search_inside_the_training_part(table, run, grouped):
    random = np.random.default_rng(1)
    labels, groups = np.arange(120) % 3, np.arange(120) % 60 if grouped else None
    features = random.normal(size=(120, 20)) + labels[:, None] * 0.35
    done = run(
        dataset=table(features, labels, groups=groups),
        protocol={"repeats": 3},
        metric="macro_f1",
        extractor={"name": "pca", "components": {"tune": [1, 4, 12]}},
        classifier={"name": "knn", "neighbors": {"tune": [1, 3, 9]}},
    )
    (row,) = done.results.rows
    pipeline = Pipeline([("a", PCA(svd_solver="full")), ("b", KNeighborsClassifier())])
    grid = {"a__n_components": [1, 4, 12], "b__n_neighbors": [1, 3, 9]}
    for test, outcome in zip(row.design.test_sets, row.outcomes, strict=True):
        train = np.delete(np.arange(120), test)
        folds = StratifiedGroupKFold(5) if grouped else StratifiedKFold(5)
        search = GridSearchCV(pipeline, grid, cv=folds, scoring="f1_macro")
        search.fit(features[train], labels[train], groups=groups[train] if grouped else None)
        assert list(outcome.tuned.values()) == list(search.best_params_.values())
        assert list(outcome.predicted) == list(search.predict(features[test]))


def test_inner_folds_refit_the_steps_that_used_the_labels(table, run):
    features, labels = np.random.default_rng(2).normal(size=(90, 200)), np.arange(90) % 3
    done = run(
        dataset=table(features, labels),
        protocol={"repeats": 4},
        extractor={"name": "sklearn.feature_selection.SelectKBest", "k": 40},
        selector="sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        classifier={"name": "knn", "neighbors": {"tune": [1, 3, 9, 21]}},
    )
    (row,) = done.results.rows
    steps = [
        ("a", SelectKBest(k=40)),
        ("b", LinearDiscriminantAnalysis()),
        ("c", KNeighborsClassifier()),
    ]
    for test, outcome in zip(row.design.test_sets, row.outcomes, strict=True):
        search = GridSearchCV(Pipeline(steps), {"c__n_neighbors": [1, 3, 9, 21]})
        search.fit(np.delete(features, test, axis=0), np.delete(labels, test))
        assert outcome.tuned == {"classifier.neighbors": search.best_params_["c__n_neighbors"]}
