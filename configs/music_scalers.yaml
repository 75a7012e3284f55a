# The music paper's Table 6.
title: Scalers before extra trees
dataset:
  # Generated pieces. Use your own audio, or a table of features, with --data.
  source: {name: synthetic-music, classes: 5, per_class: 100}
protocol: {folds: 5, seed: 0}
scaler:
  - none
  - standard
  - minmax
  - maxabs
  - robust
  - normalize
  - {name: quantile, output: [uniform, normal]}
  - power
classifier: extra_trees
