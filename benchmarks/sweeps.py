"""The papers' sweeps on ORL, as whole commands."""

from benchmarks.inputs import ORL
from benchmarks.runs import compare_run

LENGTHS = [14, 23, 28, 46, 92, 161, 184, 322, 368, 644]

SWEEPS = {
    "sweep-k, 10 k × 50 repeats": (
        3,
        {"protocol": {"repeats": 50}, "extractor": {"name": "gpca", "k": LENGTHS, "components": 7}},
    ),
    "gs_svm, 2,240 features × 5 repeats": (
        20,
        {"extractor": {"name": "gpca", "k": 23, "components": 5}, "classifier": "gs_svm"},
    ),
    "PCA and wavelet PCA, 20 dimensions × 3 sizes × 10 repeats": (
        10,
        {
            "protocol": {"train_per_class": [1, 4, 5], "repeats": 10},
            "extractor": {"name": ["pca", "wavelet_pca"], "components": list(range(1, 40, 2))},
        },
    ),
    "ICA and Subpattern-ICA, 8 sizes × 10 repeats": (
        5,
        {
            "protocol": {"train_per_class": 5, "repeats": 10},
            "extractor": {
                "name": ["ica", "subpattern_ica"],
                "components": 40,
                "keep": list(range(5, 41, 5)),
            },
        },
    ),
}


def comparisons():
    for name, (target, config) in SWEEPS.items():
        command = ("sweep-k",) if name.startswith("sweep-k") else ("run",)
        yield from compare_run(f"{name}, ORL", {"dataset": str(ORL)} | config, target, command)
