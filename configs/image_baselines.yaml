# Every image extractor under one protocol.
title: Image extractors side by side
dataset:
  # Generated faces. Use your own with --data.
  source: {name: synthetic-images, classes: 40, per_class: 10}
  resize: {height: 112, width: 92}
protocol: {train_per_class: 5, repeats: 10, seed: 0}
extractor:
  - pixels
  - pca
  - {name: gpca, k: 23}
  - 2dpca
  - modular_2dpca
  - 2d2pca
  - wavelet_pca
  - ica
  - subpattern_ica
  - lda
  - kernel_pca
  - lbp
  - hog
classifier: knn
baseline: {extractor: pca}
