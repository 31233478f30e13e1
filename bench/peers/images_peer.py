"""The tasks of bench/cases/images.lua in SciPy, ContourPy and NumPy.

The passes over sequences assume that no pixel is missing, which spares them NumPy's slow nan-functions.
"""

import contourpy
import numpy as np
from scipy import ndimage, sparse
from timing import best_seconds, report

CORNERS = np.ones((3, 3))


def noise(shape):
    return np.random.default_rng(1).standard_normal(shape, np.float32)


def regions(mask):
    labels, _ = ndimage.label(mask, CORNERS)
    rows, columns = np.nonzero(mask)
    owners = labels[rows, columns]
    areas = np.bincount(owners)[1:]
    centroids = np.bincount(owners, rows)[1:] / areas, np.bincount(owners, columns)[1:] / areas
    return labels, areas, centroids, ndimage.find_objects(labels)


def on_image(rows, columns):
    frame = noise((rows, columns))
    smooth = ndimage.gaussian_filter(frame, 3)
    smooth /= smooth.std()
    specks, blobs = frame > 1.5, smooth > 0.5
    tasks = {
        "gaussian": lambda: ndimage.gaussian_filter(frame, 3),
        "label_specks": lambda: ndimage.label(specks, CORNERS),
        "label_blobs": lambda: ndimage.label(blobs, CORNERS),
        "regions": lambda: regions(blobs),
        "contours": lambda: contourpy.contour_generator(z=smooth).lines(0.5),
        "median_3": lambda: ndimage.median_filter(frame, 3),
    }
    if frame.size < 1e6:
        tasks["median_5"] = lambda: ndimage.median_filter(frame, 5)
        tasks["median_13"] = lambda: ndimage.median_filter(frame, 13)
    for name, work in tasks.items():
        report(f"{name}_{rows}x{columns}", best_seconds(work, 3 if frame.size < 1e6 else 2))


def standardised(x, axis):
    centred = x - x.mean(axis, keepdims=True)
    squares = np.einsum("fp,fp->" + "pf"[axis], centred, centred)
    centred *= np.expand_dims(np.sqrt(x.shape[axis] / squares), axis)
    return centred


def correlation(a, b):
    a, b = a - a.mean(0), b - b.mean(0)
    ab, aa, bb = (np.einsum("fp,fp->p", x, y) for x, y in ((a, b), (a, a), (b, b)))
    return ab / np.sqrt(aa * bb)


def stripes(maps, position, share, pairs):
    """Bell-weighted means over each thin stripe and each third of a thick one, past any NaN."""
    halves = np.array([share / 2] + 3 * [(1 - share) / 6])
    middles = (2 * halves.cumsum() - halves)[:, None] + np.arange(pairs)
    u = (position - middles[..., None]) / halves[:, None, None]
    weights = sparse.csr_array(np.maximum(1 - u * u, 0).reshape(4 * pairs, -1) ** 2, dtype=np.float32)
    folded = []
    for values in maps:
        known = values == values
        folded.append(weights @ np.where(known, values, 0) / (weights @ known.astype(np.float32)))
    return folded


def on_sequence(count, rows, columns):
    frames = noise((count, rows, columns)) + 300
    flat = frames.reshape(count, -1)
    other, area = flat[::-1].copy(), flat[0] > 300
    tasks = {
        "normalise_frames": lambda: standardised(flat, 1),
        "normalise_pixels": lambda: standardised(flat, 0),
        "curves": lambda: np.ascontiguousarray(flat.T),
        "area_curve": lambda: flat @ area.astype(np.float32) / np.count_nonzero(area),
        "correlation": lambda: correlation(flat, other),
        "stripes": lambda: stripes(frames, np.arange(rows) / 9.3, 0.25, rows // 10),
    }
    for name, work in tasks.items():
        report(f"{name}_{count}x{rows}x{columns}", best_seconds(work, 5))


for shape in (37, 53), (509, 641), (4001, 6007):
    on_image(*shape)
for shape in (23, 37, 53), (61, 509, 641):
    on_sequence(*shape)
