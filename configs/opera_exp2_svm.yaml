# The opera paper's Tables 5, 7 and 8.
title: Contribution and classifier, experiment 2
dataset:
  # Generated faces of the paper's shape. Use your own with --data.
  source: {name: synthetic-images, classes: 22, per_class: 11, height: 120, width: 160}
  resize: {height: 120, width: 160}
  color: grey
protocol: {train_per_class: 5, repeats: 5, seed: 0}
extractor: {name: gpca, k: 16, contribution: {from: 0.5, to: 1, step: 0.1}}
classifier: [knn, svm, gs_svm]
