import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from featbench import SVM, BlockVote, GridSearchSVM, NearestNeighbors
from featbench.classifiers import grid_search, svm


def problem(n_classes, seed, n=150):
    weights = np.arange(3, n_classes + 3) / np.arange(3, n_classes + 3).sum()
    return make_classification(
        n, 20, n_informative=8, n_classes=n_classes, weights=weights, flip_y=0.1, random_state=seed
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classifier", [NearestNeighbors(), SVM()])
def test_scikit_learns_own_checks(classifier):
    results = check_estimator(classifier, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


@given(
    seed=st.integers(0, 999),
    neighbors=st.sampled_from([1, 2, 5, 40]),
    width=st.sampled_from([2, 30]),
    levels=st.sampled_from([3, 1000]),
    scale=st.sampled_from([2.0**-90, 1, 2.0**70]),
    offset=st.sampled_from([0, 10_000]),
)
def test_neighbours_are_scikit_learns_ties_included(seed, neighbors, width, levels, scale, offset):
    random = np.random.default_rng(seed)
    features = (random.integers(0, levels, (220, width)) + offset) * float(scale)
    labels = random.choice(list("abcd"), 100)
    ours = NearestNeighbors(neighbors).fit(features[:100], labels).predict(features[100:])
    theirs = KNeighborsClassifier(neighbors).fit(features[:100], labels).predict(features[100:])
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_neighbours_on_digits(metric):
    features, labels = load_digits(return_X_y=True)
    ours, theirs = NearestNeighbors(5, metric), KNeighborsClassifier(5, metric=metric)
    found = [
        each.fit(features[:900], labels[:900]).predict(features[900:]) for each in (ours, theirs)
    ]
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("precomputed_up_to", [0, 1000])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"C": 30, "gamma": "auto"},
        {"kernel": "linear"},
        {"kernel": "poly"},
        {"kernel": "sigmoid"},
        {"class_weight": "balanced", "gamma": 0.01},
    ],
)
def test_svm_is_svc(monkeypatch, n_classes, precomputed_up_to, settings):
    monkeypatch.setattr(svm, "MAX_PRECOMPUTED", precomputed_up_to)
    features, labels = problem(n_classes, 0, n=400)
    found = [
        cls(**settings).fit(features[:150], labels[:150]).predict(features[150:])
        for cls in (SVM, SVC)
    ]
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(
    ("n_classes", "scoring", "weight", "grouped"),
    [
        (2, "accuracy", None, False),
        (4, "accuracy", None, True),
        (3, "balanced_accuracy", "balanced", False),
    ],
)
def test_gs_svm_picks_what_grid_search_picks(n_classes, scoring, weight, grouped):
    features, labels = problem(n_classes, n_classes, n=90)
    groups = np.arange(90) // 2 if grouped else None
    scale = 1 / (20 * features.var())
    grid = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": scale * 2.0 ** np.arange(-10, 9, 2)}
    folds = StratifiedGroupKFold(5) if grouped else StratifiedKFold(5)
    theirs = GridSearchCV(SVC(class_weight=weight), grid, cv=folds, scoring=scoring)
    theirs.fit(features, labels, groups=groups)
    ours = GridSearchSVM(scoring, weight).fit(features, labels, groups)
    assert {key: ours.tuned_[key] for key in grid} == pytest.approx(theirs.best_params_)
    assert ours.inner_score_ == pytest.approx(theirs.best_score_)


def test_gs_svm_picks_the_same_without_a_kernel_matrix(monkeypatch):
    features, labels = problem(3, 1, n=45)
    expected = GridSearchSVM().fit(features, labels).tuned_
    for module in (svm, grid_search):
        monkeypatch.setattr(module, "MAX_PRECOMPUTED", 0)
    assert GridSearchSVM().fit(features, labels).tuned_ == expected


def test_the_vote_is_weighted_and_a_tie_goes_to_the_nearer_class():
    train, labels = np.array([[0.0, 0.0], [10.0, 10.0]]), np.array(["a", "b"])
    queries = np.array([[1.0, 6.0], [4.0, 9.0]])
    weighted = BlockVote(NearestNeighbors(), [1, 0, 1], [0.4, 0, 0.6]).fit(train, labels)
    assert list(weighted.predict(queries)) == ["b", "b"]
    even = BlockVote(NearestNeighbors(), [1, 1], [0.5, 0.5]).fit(train, labels)
    assert list(even.predict(queries)) == ["a", "b"]
