"""The selectors beside NumPy, scikit-learn, fast-select and skrebate, each on all cores."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import nan
from time import perf_counter
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import RFE, RFECV, SelectKBest

from benchmarks.peer_selectors import numpy_correlation, numpy_gain_ratio
from benchmarks.timing import Comparison, compare
from featbench.selection import CorrelationFilter, GainRatio, RecursiveElimination, ReliefF

SMALL, PAPER, LARGE = (150, 20), (500, 447), (10_000, 447)
N_TEST = 2000


def comparisons() -> Iterator[Comparison]:
    warnings.filterwarnings("ignore", "some of the selected features scored 0")
    for shape in (PAPER, LARGE):
        yield _filter(CorrelationFilter(), numpy_correlation, shape)
        yield _filter(GainRatio(), numpy_gain_ratio, shape)
        yield _fast_select(shape)
    yield _skrebate(PAPER)
    for shape, count in ((SMALL, 5), (PAPER, 44)):
        yield _elimination(shape, count)
        yield _tuned_elimination(shape)


def _filter(selector: Any, plain_scores: Callable, shape: tuple[int, int]) -> Comparison:
    X, y, *_ = _table(shape)
    return compare(
        _name(type(selector).__name__, shape),
        lambda: selector.fit(X, y).scores_,
        "NumPy in SelectKBest",
        lambda: SelectKBest(plain_scores).fit(X, y).scores_,
        partial(_scores_agree, tolerance=1e-9),
    )


def _fast_select(shape: tuple[int, int]) -> Comparison:
    import fast_select

    X, y, *_ = _table(shape)
    return compare(
        _name("ReliefF", shape),
        lambda: ReliefF().fit(X, y).scores_,
        "fast-select",
        lambda: fast_select.ReliefF(n_neighbors=10, backend="cpu").fit(X, y).feature_importances_,
        partial(_scores_agree, tolerance=1e-4),
    )


def _skrebate(shape: tuple[int, int]) -> Comparison:
    import skrebate

    X, y, *_ = _table(shape)
    return _compare_with_slow(
        _name("ReliefF", shape),
        lambda: ReliefF().fit(X, y).scores_,
        "skrebate",
        lambda: skrebate.ReliefF(n_neighbors=10, n_jobs=-1).fit(X, y).feature_importances_,
        partial(_scores_agree, tolerance=1e-3),
        target=100,
    )


def _elimination(shape: tuple[int, int], count: int) -> Comparison:
    X, y, X_test, y_test = _table(shape)

    def accuracy(selector: Any) -> float:
        forest = ExtraTreesClassifier(300, random_state=0).fit(selector.transform(X), y)
        return forest.score(selector.transform(X_test), y_test)

    def agree(ours: RecursiveElimination, theirs: RFE) -> tuple[bool, str]:
        reseeded = RecursiveElimination(count, random_state=1).fit(X, y)
        across, within = (
            spearmanr(ours.scores_, scores).statistic
            for scores in (-theirs.ranking_, reseeded.scores_)
        )
        our_rate, their_rate = accuracy(ours), accuracy(theirs)
        return across > within - 0.1 and our_rate > their_rate - 0.03, (
            f"rank correlation {across:.2f} ({within:.2f} between two seeds of ours); "
            f"test accuracy {our_rate:.3f} and {their_rate:.3f}"
        )

    peer = RFE(ExtraTreesClassifier(n_jobs=-1, random_state=0), n_features_to_select=count)
    return _compare_with_slow(
        _name(f"RFE to {count}", shape),
        lambda: RecursiveElimination(count).fit(X, y),
        "scikit-learn RFE",
        lambda: peer.fit(X, y),
        agree,
        target=8,
    )


def _tuned_elimination(shape: tuple[int, int]) -> Comparison:
    def agree(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        gap = np.abs(ours - theirs).mean()
        peaks = f"peaks {ours.max():.3f} and {theirs.max():.3f}"
        return gap < 0.03, f"inner curves differ by {gap:.3f} on average; {peaks}"

    X, y, *_ = _table(shape)
    peer = RFECV(ExtraTreesClassifier(random_state=0), n_jobs=-1)
    return _compare_with_slow(
        _name("RFE auto", shape),
        lambda: RecursiveElimination().fit(X, y).curve_[:, 1],
        "scikit-learn RFECV",
        lambda: peer.fit(X, y).cv_results_["mean_test_score"],
        agree,
        target=8,
    )


def _compare_with_slow(
    name: str, ours: Callable, peer_name: str, peer: Callable, agree: Callable, target: float
) -> Comparison:
    """Run the peer only once, and leave its memory unmeasured, since tracing would slow it."""
    start = perf_counter()
    answer = peer()
    peer_s = perf_counter() - start
    comparison = compare(name, ours, peer_name, lambda: answer, agree, target=target)
    return replace(comparison, peer_s=peer_s, peer_mb=nan)


def _scores_agree(ours: np.ndarray, theirs: np.ndarray, tolerance: float) -> tuple[bool, str]:
    gap = np.abs(ours - theirs).max()
    return gap < tolerance, f"scores differ by at most {gap:.0e}"


def _table(shape: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Training and test samples of five classes, with informative, redundant and idle features."""
    n_samples, n_features = shape
    n_useful = min(30, n_features // 4)
    X, y = make_classification(
        n_samples + N_TEST,
        n_features,
        n_informative=n_useful,
        n_redundant=n_useful,
        n_classes=5,
        n_clusters_per_class=1,
        random_state=1,
    )
    return X[:n_samples].copy(), y[:n_samples], X[n_samples:], y[n_samples:]


def _name(method: str, shape: tuple[int, int]) -> str:
    return f"{method}, {shape[0]:,} × {shape[1]}"
