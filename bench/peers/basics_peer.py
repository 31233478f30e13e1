"""The tasks of bench/cases/basics.lua in NumPy, SciPy, Pillow and Matplotlib, on one thread."""

import io
import subprocess
import sys
import tempfile
import timeit

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage


def noise(shape, dtype):
    return np.random.default_rng(1).uniform(0.1, 3, shape).astype(dtype)


def on_vectors(count, dtype):
    a, b = noise(count, dtype), noise(count, dtype) + 1
    return {
        "add": lambda: a + b,
        "exp": lambda: np.exp(a),
        "log": lambda: np.log(a),
        "sin": lambda: np.sin(a),
        "power": lambda: a**b,
        "modulo": lambda: a % 0.7,
        "sum": a.sum,
        "std": a.std,
        "max": a.max,
        "select": lambda: a[a > 1.5],
        "histogram": lambda: np.histogram(a, 100, (0, 3)),
        "median": lambda: np.median(a),
        "sort": lambda: np.sort(a),
    }


def heat_map(frame):
    figure = Figure(figsize=(4.8, 3.2), dpi=200)
    figure.colorbar(figure.subplots().imshow(frame))
    figure.savefig(io.BytesIO(), format="png")


def on_pictures(folder):
    frame, frames = noise((509, 641), np.float32), noise((50, 509, 641), np.float32)
    np.save(f"{folder}/a.npy", frames)
    Image.fromarray((frame * 80).astype(np.uint8)).save(f"{folder}/a.png")

    def regions():
        return ndimage.find_objects(ndimage.label(frame > 2.8, np.ones((3, 3)))[0])

    return {
        "transpose": lambda: frame.T.copy(),
        "mean_frame": lambda: frames.mean(0),
        "gaussian": lambda: ndimage.gaussian_filter(frame, 3),
        "median_filter": lambda: ndimage.median_filter(frame, 5),
        "regions": regions,
        "read_npy": lambda: np.load(f"{folder}/a.npy"),
        "read_png": lambda: np.asarray(Image.open(f"{folder}/a.png"), np.float32),
        "heat_map": lambda: heat_map(frame),
        "start": lambda: subprocess.run([sys.executable, "-c", "import numpy"], check=True),
    }


def report(suffix, tasks, calls):
    for name, work in tasks.items():
        print(f"{name}{suffix} {1e3 * min(timeit.repeat(work, number=calls, repeat=9)) / calls:.6f} ms")


report("_1003_f64", on_vectors(1003, np.float64), 300)
report("_1000003_f64", on_vectors(1000003, np.float64), 2)
report("_1000003_f32", on_vectors(1000003, np.float32), 2)
with tempfile.TemporaryDirectory() as scratch:
    report("", on_pictures(scratch), 1)
