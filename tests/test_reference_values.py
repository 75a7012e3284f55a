"""Test images recognised on ORL, as computed independently with NumPy and scikit-learn."""

import pytest


@pytest.mark.parametrize(
    ("train", "extractor", "correct", "features"),
    [
        (5, "pixels", [180], [10304]),
        (
            5,
            {"name": "gpca", "components": 7, "k": [14, 23, 92, 100, 644, 10304]},
            [182, 180, 181, 181, 182, 157],
            [5152, 3136, 784, 728, 112, 7],
        ),
        (
            5,
            {"name": "gpca", "features": 2240, "k": [23, 46, 92, 184]},
            [180, 180, 179, 181],
            [2240] * 4,
        ),
        (
            5,
            {"name": "gpca", "k": 23, "contribution": [0.5, 0.9, 0.95]},
            [178, 180, 181],
            [448, 2240, 3584],
        ),
        (
            5,
            {"name": ["pca", "2dpca", "2d2pca"], "contribution": 0.95},
            [176, 181, 181],
            [110, 112 * 27, 26 * 27],
        ),
        ([1, 4, 5], {"name": "pca", "components": 30}, [249, 206, 175], [30] * 3),
        ([1, 4, 5], {"name": "wavelet_pca", "components": 30}, [253, 208, 176], [30] * 3),
        (5, {"name": "ica", "components": [5, 10, 20, 40]}, [140, 168, 171, 177], [5, 10, 20, 40]),
        (
            5,
            {"name": "subpattern_ica", "components": [5, 10, 20, 40]},
            [178, 181, 184, 185],
            [80, 160, 320, 640],
        ),
    ],
)
def test_nearest_neighbour(real_data, run, train, extractor, correct, features):
    protocol = {"train_per_class": train, "order": "first"}
    done = run(dataset=real_data / "images/att_faces", protocol=protocol, extractor=extractor)
    tested = [400 - 40 * line["train_size"] for line in done.summary]
    assert [
        round(line["accuracy"] * n) for line, n in zip(done.summary, tested, strict=True)
    ] == correct
    assert [line["n_features"] for line in done.summary] == features


def test_support_vector_machines(real_data, run):
    done = run(
        dataset=real_data / "images/att_faces",
        protocol={"train_per_class": 7, "order": "first"},
        extractor={"name": "gpca", "k": 23, "contribution": 0.5},
        classifier=["svm", "gs_svm"],
    )
    assert [round(line["accuracy"] * 120) for line in done.summary] == [115, 115]
    tuned = done.results.rows[1].outcomes[0].tuned
    assert (tuned["classifier.C"], tuned["classifier.gamma_factor"]) == (128, 2**-4)
