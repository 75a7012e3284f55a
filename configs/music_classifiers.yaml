# The music paper's Table 5. As there, the features are not scaled.
title: Classifiers on all features
dataset:
  # Generated pieces. Use your own audio, or a table of features, with --data.
  source: {name: synthetic-music, classes: 5, per_class: 100}
protocol: {folds: 5, seed: 0}
classifier: [logistic, {name: knn, neighbors: 5}, linear_svm, random_forest, extra_trees]
figures:
  - {x: classifier, y: macro_f1}
