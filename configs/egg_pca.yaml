# The egg paper's Table 1 and Figure 12.
title: PCA, wavelet PCA and 2DPCA by dimension
dataset:
  # Generated images of the size that the paper uses. Use your own with --data.
  source: {name: synthetic-images, classes: 40, per_class: 10, height: 128, width: 128}
  resize: {height: 128, width: 128}
protocol: {train_per_class: [1, 4, 5], repeats: 10, seed: 0}
# A dimension above the rank of a small training set is skipped.
extractor:
  - {name: pca, components: &dimensions [2, 5, 10, 14, 20, 30, 40, 60]}
  - {name: wavelet_pca, components: *dimensions}
  - {name: 2dpca, components: *dimensions}
classifier: knn
