import pytest

from featbench.errors import InputError

EXPERIMENTS = """
protocol: {train_per_class: 5, seed: 3}
extractor: {name: pca, components: 4}
experiments:
  plain:
  amended: {extractor: {contribution: 0.5}, protocol: {repeats: 2}}
  replaced: {extractor: pixels, protocol: {folds: 3}}
"""


def test_an_experiment_replaces_a_key_or_amends_it(column):
    assert column("extractor.components", EXPERIMENTS) == [4, None, None]
    assert column("extractor", EXPERIMENTS) == ["pca", "pca", "pixels"]
    assert column("protocol.seed", EXPERIMENTS) == [3, 3, None]


def test_set_reaches_every_experiment_or_the_one_named(column):
    assert column("extractor.features", EXPERIMENTS, "extractor.features=9") == [9, 9, None]
    assert column("train_size", EXPERIMENTS, "experiments.plain.protocol.folds=4") == [4, 5, 3]


def test_set_changes_each_entry_that_has_the_setting(column):
    text = "classifier: [knn, svm, {name: [logistic, gs_svm]}]"
    assert column("classifier.C", text, "classifier.C=[1, 2]") == [None, 1, 2, 1, 2, None]


def test_set_displaces_what_it_excludes(read):
    text = "protocol: {train_per_class: 5, order: first}"
    assert read(text, "protocol.repeats=3").rows[0].protocol.n_repeats == 3
    assert read(text, "protocol.folds=4").rows[0].protocol.size == ("folds", 4)
    assert read("protocol: {repeats: 4}", "protocol.order=first").rows[0].protocol.n_repeats == 1


def test_data_replaces_the_source_alone(read, workdir):
    (workdir / "no: [yaml").mkdir()
    text = "dataset: {source: orl, resize: {height: 4, width: 5}}"
    spec = read(text, "dataset.resize.width=7", data="no: [yaml").rows[0].dataset
    assert (spec.source, spec.resize.height, spec.resize.width) == (workdir / "no: [yaml", 4, 7)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("protocol.repeats", "key=value"),
        ("protocol.repeat=2", "Did you mean 'repeats'"),
        ("protocl.repeats=2", "Did you mean 'protocol'"),
        ("extractor.k=2", "no extractor in this config has a setting 'k'"),
        ("protocol.repeats=many", "whole number"),
    ],
)
def test_a_bad_override_is_named(read, override, message):
    with pytest.raises(InputError, match=f"--set {override}: .*{message}"):
        read("extractor: pca", override)
