"""SIMP on the half MBB beam (Andreassen et al. 2011): CPU time per iteration, one thread.

Needs numpy, scipy and scikit-sparse 0.5. `--check` reproduces the published compliances.
The time depends on the BLAS under CHOLMOD: on AMD processors OpenBLAS is faster than MKL.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import byref, c_int, c_size_t, c_void_p
from itertools import islice, product
from typing import Literal

# The BLAS and CHOLMOD read these as they load.
os.environ.update(OMP_NUM_THREADS="1", OMP_THREAD_LIMIT="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from sksparse import cholmod
from timing import best_seconds, report

Array = NDArray[np.float64]
Filter = Literal["sensitivity", "density"]

VOLUME, PENALTY, POISSON, VOID, MOVE = 0.5, 3, 0.3, 1e-9, 0.2
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
PUBLISHED: list[tuple[int, int, Filter, float]] = [
    (60, 20, "sensitivity", 216.81), (60, 20, "density", 233.71),
    (150, 50, "sensitivity", 219.52), (150, 50, "density", 235.73),
]


class Sparse(ctypes.Structure):
    _fields_ = [("sizes", c_size_t * 3), ("arrays", c_void_p * 5), ("flags", c_int * 6)]


class Dense(ctypes.Structure):
    _fields_ = [("sizes", c_size_t * 4), ("arrays", c_void_p * 2), ("flags", c_int * 2)]


class Cholesky:
    """Supernodal CHOLMOD on a lower triangle whose values change in place; one symbolic analysis.

    It calls the library directly: scikit-sparse 0.5 makes every factor simplicial, at a large cost.
    """

    def __init__(self, lower: sparse.csc_array) -> None:
        self.lib, self.common = ctypes.CDLL(cholmod.__file__), ctypes.create_string_buffer(1 << 14)
        self.lib.cholmod_analyze_p.restype, self.lib.cholmod_solve.restype = c_void_p, ctypes.POINTER(Dense)
        self.lib.cholmod_start(self.common)
        arrays = lower.indptr.ctypes.data, lower.indices.ctypes.data, None, lower.data.ctypes.data
        # Flags: lower triangle, 32-bit indices, real, double, sorted, packed.
        self.matrix = byref(Sparse((*lower.shape, lower.nnz), arrays, (-1, 0, 1, 0, 1, 1)))
        order = np.array(cholmod.CholeskyFactor(lower, lower=True, order="nesdis").perm, np.int32)
        self.factor = c_void_p(self.lib.cholmod_analyze_p(self.matrix, order.ctypes, None, c_size_t(0), self.common))

    def solve(self, load: Array) -> Array:
        """Factorises the current values and solves."""
        self.lib.cholmod_factorize(self.matrix, self.factor, self.common)
        right = Dense((load.size, 1, load.size, load.size), (load.ctypes.data,), (1, 0))
        result = self.lib.cholmod_solve(0, self.factor, byref(right), self.common)
        solution = np.frombuffer(ctypes.string_at(result.contents.arrays[0], load.nbytes))
        self.lib.cholmod_free_dense(byref(result), self.common)
        return solution


def unit_stiffness() -> Array:
    """Bilinear unit square in plane stress with E = 1, by 2 x 2 Gauss quadrature."""
    law = np.array([[1, POISSON, 0], [POISSON, 1, 0], [0, 0, (1 - POISSON) / 2]]) / (1 - POISSON**2)
    sx, sy = 2 * CORNERS.T - 1
    stiffness = np.zeros((8, 8))
    for xi, eta in product((-(3**-0.5), 3**-0.5), repeat=2):
        strain = np.zeros((3, 8))
        strain[0, 0::2] = strain[2, 1::2] = sx * (1 + sy * eta) / 2
        strain[1, 1::2] = strain[2, 0::2] = sy * (1 + sx * xi) / 2
        stiffness += strain.T @ law @ strain / 4
    return stiffness


class Beam:
    """Symmetry on the left edge, a roller at the lower right, a unit load down at the upper left."""

    def __init__(self, nx: int, ny: int) -> None:
        self.element = unit_stiffness()
        free = np.ones((nx + 1, ny + 1, 2), bool)
        free[0, :, 0] = free[nx, 0, 1] = False
        size = int(free.sum())
        number = np.full(free.shape, size)  # every fixed unknown shares the slot after the last free one
        number[free] = np.arange(size)
        self.dofs = np.concatenate([number[i:i + nx, j:j + ny] for i, j in CORNERS], axis=2).reshape(-1, 8)
        self.load = np.zeros(size)
        self.load[number[0, ny, 1]] = -1

        # scatter @ moduli gives the values of the lower triangle in compressed-column order.
        row, col = self.dofs[:, :, None], self.dofs[:, None, :]
        cell, a, b = np.nonzero((col <= row) & (row < size))
        keys, slot = np.unique(self.dofs[cell, b] * size + self.dofs[cell, a], return_inverse=True)
        self.scatter = sparse.csr_array((self.element[a, b], (slot.astype(np.int32), cell.astype(np.int32))))
        pattern = (keys % size).astype(np.int32), (keys // size).astype(np.int32)
        self.matrix = sparse.csc_array((np.ones(keys.size), pattern), shape=(size, size))
        self.cholesky = Cholesky(self.matrix)

    def energies(self, moduli: Array) -> Array:
        """u_e' k u_e of every element, where k is the unit stiffness."""
        self.matrix.data[:] = self.scatter @ moduli.ravel()
        u = np.append(self.cholesky.solve(self.load), 0.0)[self.dofs]
        return np.einsum("ij,ij->i", u @ self.element, u).reshape(moduli.shape)


def cone_sum(nx: int, ny: int, radius: float) -> Callable[[Array], Array]:
    """Convolution with max(0, radius - distance) by FFT; the field is zero outside the grid."""
    reach = int(np.ceil(radius)) - 1
    offset = np.arange(-reach, reach + 1)
    shape = [fft.next_fast_len(n + reach, real=True) for n in (nx, ny)]
    cone = fft.rfft2(np.maximum(0, radius - np.hypot(offset[:, None], offset)), shape)
    return lambda field: fft.irfft2(fft.rfft2(field, shape) * cone, shape)[reach:reach + nx, reach:reach + ny]


def optimality_step(x: Array, gain: Array, volume_slope: Array) -> Array:
    """Bisects the volume multiplier. The volume is linear in x, so no trial needs the filter."""
    target = x * np.sqrt(np.maximum(gain, 0) / volume_slope)
    floor, ceiling = np.maximum(0, x - MOVE), np.minimum(1, x + MOVE)
    trial = np.empty_like(x)
    low, high = 0.0, 1e9
    while high - low > 1e-3 * (high + low):
        middle = (low + high) / 2
        np.clip(np.multiply(target, middle**-0.5, out=trial), floor, ceiling, out=trial)
        low, high = (middle, high) if np.vdot(volume_slope, trial) > VOLUME * x.size else (low, middle)
    return trial


def iterations(nx: int, ny: int, kind: Filter) -> Iterator[tuple[float, float]]:
    """Yields the compliance before each update and the largest change that the update makes."""
    beam, spread = Beam(nx, ny), cone_sum(nx, ny, nx / 25)
    weight = spread(np.ones((nx, ny)))
    volume_slope = np.ascontiguousarray(spread(1 / weight)) if kind == "density" else np.ones((nx, ny))
    x = np.full((nx, ny), VOLUME)
    while True:
        density = spread(x) / weight if kind == "density" else x
        power = (1 - VOID) * density ** (PENALTY - 1)
        moduli = VOID + power * density
        energy = beam.energies(moduli)
        gain = PENALTY * power * energy
        gain = spread(gain / weight) if kind == "density" else spread(x * gain) / (weight * np.maximum(1e-3, x))
        x, previous = optimality_step(x, gain, volume_slope), x
        yield float(np.vdot(moduli, energy)), float(np.abs(x - previous).max())


def check() -> None:
    for nx, ny, kind, published in PUBLISHED:
        steps = enumerate(iterations(nx, ny, kind), 1)
        count, compliance = next((n, c) for n, (c, change) in steps if change <= 0.01)
        print(f"{nx}x{ny} {kind} {compliance:.4f} after {count} iterations, published {published}")
        if round(compliance, 2) != published:
            sys.exit("the compliance differs from the published one")


def printed_part(nx: int, ny: int) -> Callable[[], float]:
    """Draws a lognormal field by its separable expansion, and gives the compliance of a beam of it."""
    beam, random = Beam(nx, ny), np.random.default_rng(1)
    spectra = (np.linalg.eigh(np.exp(-(np.subtract.outer(np.arange(n), np.arange(n)) / 2) ** 2)) for n in (nx, ny))
    x, y = (vectors * np.sqrt(np.maximum(values, 0)) for values, vectors in spectra)

    def compliance() -> float:
        beam.matrix.data[:] = beam.scatter @ np.exp(0.5 * x @ random.standard_normal((nx, ny)) @ y.T).ravel()
        return beam.load @ beam.cholesky.solve(beam.load)

    return compliance


def main() -> None:
    for nx, ny, repeats in (37, 13, 40), (150, 50, 100), (211, 97, 40), (300, 100, 40), (600, 200, 15):
        steps = iterations(nx, ny, "density")
        next(steps)  # set-up and symbolic analysis stay outside the timing
        stamps = [time.process_time() for _ in islice(steps, repeats + 1)]
        report(f"topopt_{nx}x{ny}", np.median(np.diff(stamps)))
    for nx, ny in (61, 23), (211, 97):
        report(f"part_{nx}x{ny}", best_seconds(printed_part(nx, ny)))


if __name__ == "__main__":
    check() if "--check" in sys.argv else main()
