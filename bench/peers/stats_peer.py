"""The tasks of bench/cases/stats.lua in scikit-learn, on one thread."""

import numpy as np
from sklearn import metrics
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import RobustScaler, StandardScaler
from timing import report_tasks

SIZES = [(1003, 17), (100003, 61)]
CLASSES, GROUPS = 7, 501


def tasks_on(count, features):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(count, features))
    narrow, predicted = x.astype(np.float32), x + rng.normal(0, 0.1, x.shape)
    scaler, rows = StandardScaler().fit(x), np.arange(count)
    classes, guesses = rng.integers(0, CLASSES, (2, count))
    groups = rng.permutation(count) % min(GROUPS, count // 20)
    scores = rng.uniform(size=count)
    truth, called = scores + rng.uniform(size=count) > 1, scores > 0.5

    def roc():
        fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
        return metrics.auc(fpr, tpr)

    tasks = {
        "standard_scaler": lambda: StandardScaler().fit(x),
        "standard_scaler_f32": lambda: StandardScaler().fit(narrow),
        "robust_scaler": lambda: RobustScaler().fit(x),
        "variance_filter": lambda: VarianceThreshold(0.01).fit(x),
        "apply": lambda: scaler.transform(x),
        "apply_f32": lambda: scaler.transform(narrow),
        "split": lambda: train_test_split(rows, test_size=0.2),
        "stratified_split": lambda: train_test_split(rows, test_size=0.2, stratify=groups),
        "r2": lambda: metrics.r2_score(x, predicted, multioutput="raw_values"),
        "confusion": lambda: metrics.confusion_matrix(classes, guesses),
        "binary_scores": lambda: metrics.confusion_matrix(truth, called),  # they follow from it
        "roc": roc,
    }
    return {f"{name}_{count}": work for name, work in tasks.items()}


for size in SIZES:
    report_tasks(tasks_on(*size), repeats=5)
