# The music paper's Table 9 and Figures 3 to 9.
title: What each musical element contributes
dataset:
  # Generated pieces. Use your own audio, or a table of features, with --data.
  source: {name: synthetic-music, classes: 5, per_class: 100}
protocol: {folds: 5, seed: 0}
scaler: quantile
selector: {name: rfe, features: 44}
ablate: [none, energy, pitch, timbre, rhythm, mode]
classifier: extra_trees
