# The opera paper's Tables 1, 2 and 4.
title: Generalised PCA, experiment 1
dataset:
  # Generated faces of the paper's shape. Use your own with --data.
  source: {name: synthetic-images, classes: 40, per_class: 10}
  resize: {height: 112, width: 92}
protocol: {train_ratio: "7:3", repeats: 5, seed: 0}
classifier: knn

experiments:
  fixed_components:
    title: Sub-vector length at 7 components
    extractor:
      - {name: gpca, k: &lengths [14, 23, 46, 92, 161, 184, 322, 368], components: 7}
      # The best k above is picked on test data. This row picks it without.
      - {name: gpca, k: {tune: *lengths}, components: 7}
  fixed_features:
    title: Sub-vector length at 2,240 features
    extractor:
      - {name: gpca, k: &divisors [23, 46, 92, 161, 184, 322, 368], features: 2240}
      - {name: gpca, k: {tune: *divisors}, features: 2240}
