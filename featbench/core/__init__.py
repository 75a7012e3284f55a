"""What the estimators stand on: lazy samples, shared work, threads, metrics and inner folds."""
