"""The baseline for the figures. Reads scores and verdicts, and prints its seconds and its results."""

import json
import sys
import time

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

scores = np.fromfile(sys.argv[1], dtype=np.float64)
verdicts = np.fromfile(sys.argv[2], dtype=np.uint8)

started = time.perf_counter()
accuracy, mean_score = calibration_curve(verdicts, scores, n_bins=10)
counts = np.histogram(scores, bins=10, range=(0, 1))[0]
figures = {
    "ece": np.average(np.abs(accuracy - mean_score), weights=counts[counts > 0]),
    "brier": brier_score_loss(verdicts, scores),
    "logLoss": log_loss(verdicts, scores),
    "auroc": roc_auc_score(verdicts, scores),
}
IsotonicRegression().fit(scores, verdicts)
print(json.dumps({"seconds": time.perf_counter() - started, "figures": figures}))
