"""The tasks of bench/cases/basics.lua in NumPy, on one thread."""

import subprocess
import sys

import numpy as np
from timing import report_tasks

rng = np.random.default_rng(1)


def noise(shape, dtype):
    return rng.uniform(0.1, 3, shape).astype(dtype)


def on_vectors(count, dtype, everything=False):
    a, b = noise(count, dtype), noise(count, dtype) + 1
    tasks = {"add": lambda: a + b, "formula": lambda: (a - 0.5) * b + 2, "sum": a.sum, "max": a.max}
    if everything:
        mask, places = a > 1.5, rng.permutation(count)
        tasks |= {
            "divide": lambda: a / b,
            "exp": lambda: np.exp(a),
            "log": lambda: np.log(a),
            "sin": lambda: np.sin(a),
            "power": lambda: a**b,
            "modulo": lambda: a % 0.7,
            "compare": lambda: a > 1.5,
            "where": lambda: np.where(mask, a, b),
            "select": lambda: a.compress(mask),
            "take": lambda: a.take(places),
            "std": a.std,
            "argmax": a.argmax,
            "cumsum": a.cumsum,
            "concat": lambda: np.concatenate([a, b]),
        }
    return {f"{name}_{count}_f{8 * a.itemsize}": work for name, work in tasks.items()}


def on_frames():
    frames = noise((50, 509, 641), np.float32)
    counts, frame = (frames * 9000).astype(np.uint16), frames[0]
    mask, points = frames > 2.9, noise((300007, 3), np.float64)
    row, column, centre, odd = frame[0], frame[:, :1], points[0], frames[:, ::2, ::2]
    return {
        "transpose_frame": lambda: frame.T.copy(),
        "time_last": lambda: frames.transpose(1, 2, 0).copy(),
        "every_other_pixel": odd.copy,
        "strided_add": lambda: odd + odd,
        "flip": lambda: frame[:, ::-1].copy(),
        "minus_frame": lambda: frames - frame,
        "outer_sum": lambda: column + row,
        "minus_centre": lambda: points - centre,
        "u16_to_f32": lambda: counts.astype(np.float32),
        "f32_to_u8": lambda: frames.astype(np.uint8),  # lamina also rounds and saturates
        "compare_u16": lambda: counts > 20000,
        "max_u16": counts.max,
        "mean_frame_u16": lambda: counts.mean(0),
        "count_mask": lambda: np.count_nonzero(mask),
        "find": lambda: np.flatnonzero(mask),
        "mean_axis_1": lambda: frames.mean(0),
        "mean_axis_2": lambda: frames.mean(1),
        "mean_axis_3": lambda: frames.mean(2),
        "max_axis_1": lambda: frames.max(0),
        "max_axis_3": lambda: frames.max(2),
        "std_axis_1": lambda: frames.std(0),
        "argmax_axis_1": lambda: frames.argmax(0),
        "argmax_axis_3": lambda: frames.argmax(2),
        "cumsum_axis_1": lambda: frames.cumsum(0),
        "mean_point": lambda: points.mean(0),
        "sum_coordinates": lambda: points.sum(1),
        "take_frames": lambda: frames.take([39, 2, 16], 0),
        "ones": lambda: np.ones((509, 641)),
    }


def others():
    small, large, count = noise((7, 7), np.float64), noise((701, 701), np.float32), 1000003
    return {
        "matmul_7_f64": lambda: small.dot(small),
        "matmul_701_f32": lambda: large @ large,
        "item": lambda: small[2, 3],
        "slice": lambda: small[1:5, 2],
        "one_uniform": lambda: rng.random(),
        "uniform": lambda: rng.random(count),
        "normal": lambda: rng.standard_normal(count),
        "integers": lambda: rng.integers(1, 1001, count, np.int32),
        "permutation": lambda: rng.permutation(count),
        "start": lambda: subprocess.run([sys.executable, "-c", "import numpy"], check=True),
    }


report_tasks(on_vectors(31, np.float64))
report_tasks(on_vectors(1003, np.float64, True))
report_tasks(on_vectors(1000003, np.float64, True))
report_tasks(on_vectors(1000003, np.float32, True))
report_tasks(on_vectors(24000001, np.float32))
report_tasks(on_frames())
report_tasks(others())
