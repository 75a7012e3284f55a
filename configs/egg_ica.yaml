# The egg paper's Tables 2 and 3 and Figure 13.
title: ICA and Subpattern-ICA by dimension
dataset:
  # Generated images of the size that the paper uses. Use your own with --data.
  source: {name: synthetic-images, classes: 40, per_class: 10, height: 128, width: 128}
  resize: {height: 128, width: 128}
protocol: {train_per_class: 5, repeats: 10, seed: 0}
# With all 40 kept, ICA and 1-NN give PCA's answers.
extractor:
  - {name: ica, components: 40, keep: &kept {from: 5, to: 40, step: 5}}
  - {name: subpattern_ica, components: 40, keep: *kept, blocks: {rows: 4, columns: 4}}
classifier: knn
