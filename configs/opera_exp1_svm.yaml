# The opera paper's Tables 5, 6 and 8.
title: Contribution and classifier, experiment 1
dataset:
  # Generated faces of the paper's shape. Use your own with --data.
  source: {name: synthetic-images, classes: 40, per_class: 10}
  resize: {height: 112, width: 92}
protocol: {train_ratio: "7:3", repeats: 5, seed: 0}
extractor: {name: gpca, k: 23, contribution: {from: 0.5, to: 1, step: 0.1}}
classifier: [knn, svm, gs_svm]
