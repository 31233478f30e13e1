"""The tasks of bench/cases/order.lua in NumPy, on one thread."""

import numpy as np
from timing import report_tasks

rng = np.random.default_rng(1)


def on_vectors(count, dtype):
    a = rng.standard_normal(count, dtype)
    tasks = {
        "sort": lambda: np.sort(a),
        "median": lambda: np.median(a),
        "quantiles": lambda: np.quantile(a, [0.05, 0.25, 0.75, 0.95]),
        "histogram": lambda: np.histogram(a, 100, (-3, 3)),
    }
    return {f"{name}_{count}_f{8 * a.itemsize}": work for name, work in tasks.items()}


def on_others():
    frames = rng.standard_normal((50, 251, 321), np.float32)
    counts, levels = (frames * 900 + 9000).astype(np.uint16), rng.integers(1, 10, 1000003, np.int32)
    rising = np.arange(1.0, 1000004)
    return {
        "sort_rows": lambda: np.sort(frames),
        "sort_few_levels": lambda: np.sort(levels),
        "sort_sorted": lambda: np.sort(rising),
        "median_frame": lambda: np.median(frames, 0),
        "median_u16": lambda: np.median(counts),
        "add_noise": lambda: frames + 0.1 * rng.standard_normal(frames.shape, np.float32),
    }


report_tasks(on_vectors(31, np.float64))
report_tasks(on_vectors(1003, np.float64))
report_tasks(on_vectors(1000003, np.float64))
report_tasks(on_vectors(1000003, np.float32))
report_tasks(on_others())
