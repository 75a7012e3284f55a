# The opera paper's Tables 3 and 4.
title: Generalised PCA, experiment 2
dataset:
  # Generated faces of the paper's shape. Use your own with --data.
  source: {name: synthetic-images, classes: 22, per_class: 11, height: 120, width: 160}
  resize: {height: 120, width: 160}
  color: grey
protocol: {train_per_class: 5, order: first}
extractor:
  - {name: gpca, k: &lengths [16, 32, 48, 64, 80, 96, 160, 320], features: 1200}
  # The best k above is picked on test data. This row picks it without.
  - {name: gpca, k: {tune: *lengths}, features: 1200}
classifier: knn
