"""TSR, pulsed phase and principal components in NumPy, on one thread and in float32.

The sequence is that of bench/cases/classics.lua: a flashed plate with defects of four depths.
"""
import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np

FRAMES, SIDE, AMBIENT = 360, 220, 293.0
TIMES = np.arange(1.0, FRAMES + 1)


def sequence():
    crossing = np.full((SIDE, SIDE), 200.0)
    for i in range(1, 5):
        crossing[40 * i - 1 : 40 * i + 20, 40 * i - 1 : 40 * i + 20] = 3.0**i
    t = TIMES[:, None]
    rise = 30 / np.sqrt(t) * (1 + 2 * np.exp(-crossing.ravel() / t))
    noise = np.random.default_rng(1).normal(0, 0.02, rise.shape)
    return (AMBIENT + rise + noise).astype(np.float32)


def tsr(x, inverse):
    rise = x - np.float32(AMBIENT)
    np.maximum(rise, np.float32(1e-3), out=rise)
    return inverse @ np.log(rise, out=rise)


def phase(x, waves):
    real, imaginary = np.split(waves @ x, 2)
    return np.arctan2(imaginary, real), np.sqrt(real * real + imaginary * imaginary)


def components(x):
    z = x - x.mean(axis=0)
    z *= 1 / np.sqrt(np.einsum("fp,fp->p", z, z) / FRAMES)
    _, vectors = np.linalg.eigh(z @ z.T)
    return np.ascontiguousarray(vectors[:, :-5:-1].T) @ z


def report(name, work, *arguments):
    best = np.inf
    for _ in range(7):
        start = time.perf_counter()
        work(*arguments)
        best = min(best, time.perf_counter() - start)
    print(f"{name} {1e3 * best:.3f} ms")


def main():
    x = sequence()
    u = 2 * np.log(TIMES) / np.log(FRAMES) - 1
    angles = 2 * np.pi * np.outer(np.arange(1, 5) / FRAMES, TIMES)
    report("tsr", tsr, x, np.linalg.pinv(np.vander(u, 6)).astype(np.float32))
    report("phase", phase, x, np.vstack([np.cos(angles), -np.sin(angles)]).astype(np.float32))
    report("components", components, x)


main()
