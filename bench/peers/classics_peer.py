"""TSR, pulsed phase and principal components in NumPy, on one thread and in float32.

The sequences are those of bench/cases/classics.lua: a flashed plate with defects of four depths.
"""

import numpy as np
from timing import report_tasks

AMBIENT = 293.0


def sequence(times, rows, columns):
    crossing, side = np.full((rows, columns), 200, np.float32), rows // 11
    for i in range(1, 5):
        span = slice(2 * i * side - 1, (2 * i + 1) * side)
        crossing[span, span] = 3.0**i
    t = times[:, None].astype(np.float32)
    rise = 30 / np.sqrt(t) * (1 + 2 * np.exp(-crossing.ravel() / t))
    return AMBIENT + rise + 0.02 * np.random.default_rng(1).standard_normal(rise.shape, np.float32)


def tsr(x, inverse):
    rise = x - np.float32(AMBIENT)
    np.maximum(rise, np.float32(1e-3), out=rise)
    return inverse @ np.log(rise, out=rise)


def phase(x, waves):
    real, imaginary = np.split(waves @ x, 2)
    return np.arctan2(imaginary, real), np.sqrt(real * real + imaginary * imaginary)


def components(x):
    z = x - x.mean(axis=0)
    z *= 1 / np.sqrt(np.einsum("fp,fp->p", z, z) / len(x))
    _, vectors = np.linalg.eigh(z @ z.T)
    return np.ascontiguousarray(vectors[:, :-5:-1].T) @ z


def contrast(x):
    return x - x.mean(axis=1, keepdims=True)


def main(count, rows, columns):
    times = np.arange(1.0, count + 1)
    x, size = sequence(times, rows, columns), f"{count}x{rows}x{columns}"

    def inverse():
        return np.linalg.pinv(np.vander(2 * np.log(times) / np.log(count) - 1, 6)).astype(np.float32)

    def waves():
        angles = 2 * np.pi * np.outer(np.arange(1, 5) / count, times)
        return np.vstack([np.cos(angles), -np.sin(angles)]).astype(np.float32)

    report_tasks(
        {
            f"contrast_{size}": lambda: contrast(x),
            f"tsr_{size}": lambda: tsr(x, inverse()),
            f"phase_{size}": lambda: phase(x, waves()),
            f"components_{size}": lambda: components(x),
        }
    )


for shape in (360, 220, 220), (47, 37, 53), (101, 509, 641):
    main(*shape)
