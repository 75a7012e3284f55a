# The music paper's Figure 2 and Tables 7 and 8.
# fit_on: all selects before splitting, which sees the test labels. Such rows are marked optimistic.
title: Feature selection
dataset:
  # Generated pieces. Use your own audio, or a table of features, with --data.
  source: {name: synthetic-music, classes: 5, per_class: 100}
protocol: {folds: 5, seed: 0}
scaler: quantile

experiments:
  filters:
    title: Filters at 44 features, with a random forest
    selector:
      - none
      - {name: [correlation, gain_ratio, relieff], features: 44, fit_on: [train, all]}
    classifier: random_forest
  rfe:
    title: Recursive elimination to 44 features, with extra trees
    selector:
      - none
      - {name: rfe, features: 44, fit_on: [train, all]}
    classifier: extra_trees
  rfe_curve:
    title: Recognition rate against the number of features
    selector:
      name: rfe
      fit_on: [train, all]
      features: [2, 4, 6, 8, 12, 16, 20, 25, 30, 36, 44, 50, 65, 80, 100, 140, 200, 270, 350, 447]
    classifier: extra_trees
