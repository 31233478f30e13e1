"""The tasks of bench/cases/trend.lua in NumPy: float32 products with a basis for each axis."""

import numpy as np
from timing import best_seconds, report

DEGREE = 6
TERMS = np.add.outer(np.arange(DEGREE + 1), np.arange(DEGREE + 1)) <= DEGREE


def basis(size):
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, size), DEGREE)
    return np.linalg.qr(powers)[0].astype(np.float32)


def less_surfaces(frames, y, coefficients, x):
    out = np.empty_like(frames)
    for frame, profiles, surface in zip(frames, coefficients @ x.T, out):
        np.subtract(frame, np.matmul(y, profiles, out=surface), out=surface)
    return out


def trend(frames, _):
    y, x = basis(frames.shape[1]), basis(frames.shape[2])
    return less_surfaces(frames, y, y.T @ frames @ x * TERMS, x)


def masked_trend(frames, mask):
    y, x, weight = basis(frames.shape[1]), basis(frames.shape[2]), mask.astype(np.float32)
    yy, xx = ((b[:, :, None] * b[:, None]).reshape(len(b), -1) for b in (y, x))
    normal = (yy.T @ weight @ xx).reshape(4 * [DEGREE + 1]).swapaxes(1, 2)[TERMS][:, TERMS]
    sums = np.stack([y.T @ (frame * weight) @ x for frame in frames])
    sums[:, TERMS] = np.linalg.solve(normal, sums[:, TERMS].T).T
    return less_surfaces(frames, y, sums * TERMS, x)


for work, shapes in {
    trend: [(360, 220, 220), (23, 37, 53), (61, 509, 641), (1, 4001, 6007)],
    masked_trend: [(1, 509, 641), (61, 509, 641)],
}.items():
    for shape in shapes:
        frames = 300 + np.random.default_rng(1).standard_normal(shape, np.float32)
        mask = frames[0] > 299
        report(f"{work.__name__}_{'x'.join(map(str, shape))}", best_seconds(lambda: work(frames, mask)))
