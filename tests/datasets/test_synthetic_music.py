import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_score

from featbench.acoustic import Acoustic447
from featbench.datasets.synthetic_music import class_names, compose


def test_any_number_of_classes_has_distinct_names():
    assert class_names(5) == ["gong", "shang", "jue", "zhi", "yu"]
    assert len(set(class_names(23))) == 23


def test_the_arguments_alone_decide_a_piece():
    piece = compose(2, 5, 1.0, 0)
    assert np.array_equal(piece, compose(2, 5, 1.0, 0))
    for other in [(7, 5, 1.0, 0), (2, 6, 1.0, 0), (2, 5, 1.0, 1)]:
        assert not np.array_equal(piece, compose(*other))


@pytest.mark.parametrize("seconds", [0.01, 0.5, 12])
def test_pieces_are_audible_and_never_clip(seconds):
    for index in range(12):
        piece = compose(index, index, seconds, 0)
        assert (piece.shape, piece.dtype) == ((round(44100 * seconds),), np.float32)
        assert 0.1 < abs(piece).max() < 1


def test_classes_can_be_learnt_but_overlap():
    labels = np.repeat(range(5), 15)
    table = Acoustic447().transform(compose(label, n, 2, 0) for n, label in enumerate(labels))
    accuracy = cross_val_score(ExtraTreesClassifier(50, random_state=0), table, labels).mean()
    assert 0.4 < accuracy < 0.9
