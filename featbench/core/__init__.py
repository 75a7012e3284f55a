"""What the estimators stand on: lazy samples, shared work, threads, metrics and inner folds."""

import numpy as np

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it hands each
# piece's arrays back to the system, and up to a sixth of the time goes on fetching them again.
np.empty(30 << 20, np.uint8)
