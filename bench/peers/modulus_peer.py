"""NumPy and CHOLMOD on the layered plate of the stiffness study: time per sample, one thread.

CHOLMOD is called through ctypes, because scikit-sparse turns the factor simplicial after each
factorisation. On AMD processors it runs fastest when linked to OpenBLAS rather than MKL.
Arrays are indexed [row from the bottom, column]. Units are mm, MPa and N.
"""

import ctypes
import ctypes.util
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_size_t, c_void_p

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits
from timing import best_seconds, report

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

POISSON = 0.35
BULK_HEIGHT, FUSION_HEIGHT, LAYER_PAIRS = 0.39, 0.13, 50
COLUMNS, COLUMN_WIDTH = 170, 0.39
STRAIN = 1e-3
WINDOW = np.s_[20:80, 10:160]
BINS, BIN_RANGE = 100, 5 * STRAIN


class CholmodSparse(ctypes.Structure):
    _fields_ = (
        [(name, c_size_t) for name in ("nrow", "ncol", "nzmax")]
        + [(name, c_void_p) for name in ("p", "i", "nz", "x", "z")]
        + [(name, c_int) for name in ("stype", "itype", "xtype", "dtype", "sorted", "packed")]
    )


class CholmodDense(ctypes.Structure):
    _fields_ = (
        [(name, c_size_t) for name in ("nrow", "ncol", "nzmax", "d")]
        + [(name, c_void_p) for name in ("x", "z")]
        + [(name, c_int) for name in ("xtype", "dtype")]
    )


class Cholesky:
    """Solves systems that share one upper-triangle pattern, already in a fill-reducing order."""

    def __init__(self, indptr: Ints, indices: Ints) -> None:
        self.lib = ctypes.CDLL(ctypes.util.find_library("cholmod") or "libcholmod.so")
        self.lib.cholmod_analyze_p.restype = c_void_p
        self.lib.cholmod_solve.restype = ctypes.POINTER(CholmodDense)
        self.common = ctypes.create_string_buffer(16384)  # opaque, larger than cholmod_common
        self.lib.cholmod_start(self.common)
        self.indptr, self.indices = indptr.astype(np.int32), indices.astype(np.int32)
        self.values = np.zeros(len(indices))
        n = len(indptr) - 1
        self.matrix = CholmodSparse(
            n, n, len(indices), p=self.indptr.ctypes.data, i=self.indices.ctypes.data,
            x=self.values.ctypes.data, stype=1, xtype=1, sorted=1, packed=1,
        )
        order = np.arange(n, dtype=np.int32)
        self.factor = c_void_p(
            self.lib.cholmod_analyze_p(byref(self.matrix), order.ctypes, None, c_size_t(0), self.common)
        )

    def solve(self, values: Floats, load: Floats) -> Floats:
        self.values[:] = values
        self.lib.cholmod_factorize(byref(self.matrix), self.factor, self.common)
        n = len(load)
        right = CholmodDense(n, 1, n, n, x=load.ctypes.data, xtype=1)
        answer = self.lib.cholmod_solve(0, self.factor, byref(right), self.common)
        solution = np.array((c_double * n).from_address(answer.contents.x))
        self.lib.cholmod_free_dense(byref(answer), self.common)
        return solution


def nested_dissection(nodes: Ints) -> Ints:
    """The numbers of a grid of nodes, each separating line after the two halves that it cuts."""
    if nodes.size <= 9:
        return nodes.ravel()
    if nodes.shape[0] < nodes.shape[1]:
        nodes = nodes.T
    cut = len(nodes) // 2
    return np.concatenate([nested_dissection(nodes[:cut]), nested_dissection(nodes[cut + 1:]), nodes[cut]])


def unit_stiffness(width: float, height: float) -> Floats:
    """Plane-stress Q4 for E = 1: corners anticlockwise from the lower left, ux before uy."""
    law = np.array([[1, POISSON, 0], [POISSON, 1, 0], [0, 0, (1 - POISSON) / 2]]) / (1 - POISSON**2)
    corner_x, corner_y = np.array([-1, 1, 1, -1]), np.array([-1, -1, 1, 1])
    stiffness = np.zeros((8, 8))
    for xi, eta in zip(corner_x / np.sqrt(3), corner_y / np.sqrt(3), strict=True):
        b = np.zeros((3, 8))
        b[0, 0::2] = b[2, 1::2] = corner_x * (1 + corner_y * eta) / (2 * width)
        b[1, 1::2] = b[2, 0::2] = corner_y * (1 + corner_x * xi) / (2 * height)
        stiffness += b.T @ law @ b * width * height / 4
    return stiffness


class Plate:
    """A grid of rectangles, clamped at the bottom and pulled in y at the top."""

    def __init__(self, columns: int, width: float, heights: Floats, strain: float, grip: bool = False) -> None:
        """With `grip`, the top edge is also fixed in x."""
        self.width, self.heights = width, heights
        self.x, self.y = (np.arange(columns) + 0.5) * width, np.cumsum(heights) - heights / 2
        nodes = np.arange((len(heights) + 1) * (columns + 1)).reshape(-1, columns + 1)
        self.prescribed = np.zeros((*nodes.shape, 2))
        self.prescribed[-1, :, 1] = strain * heights.sum()
        fixed = np.zeros(self.prescribed.shape, dtype=bool)
        fixed[0], fixed[-1] = True, (grip, True)
        ordered = (2 * nested_dissection(nodes[1:])[:, None] + [0, 1]).ravel()
        self.free = ordered[~fixed.ravel()[ordered]]
        n = len(self.free)
        equation = np.full(fixed.size, -1)
        equation[self.free] = np.arange(n)

        corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=-1)
        dofs = (2 * corners[..., None] + [0, 1]).reshape(-1, 8)
        local = equation[dofs]
        unit = np.repeat([unit_stiffness(width, height) for height in heights], columns, axis=0)
        element, i, j = np.nonzero((local[:, :, None] >= 0) & (local[:, :, None] <= local[:, None, :]))
        keys, slot = np.unique(local[element, j] * n + local[element, i], return_inverse=True)
        self.to_values = sparse.csr_array((unit[element, i, j], (slot, element)))
        self.cholesky = Cholesky(np.searchsorted(keys, np.arange(n + 1) * n), keys % n)

        force = -np.einsum("eij,ej->ei", unit, self.prescribed.ravel()[dofs])
        element, i = np.nonzero((local >= 0) & (force != 0))
        self.to_load = sparse.csc_array((force[element, i], (local[element, i], element)), shape=(n, len(dofs)))

    def displacement(self, modulus: Floats) -> Floats:
        """Nodal (ux, uy) for one modulus per element."""
        u = self.prescribed.copy()
        u.ravel()[self.free] = self.cholesky.solve(self.to_values @ modulus.ravel(), self.to_load @ modulus.ravel())
        return u

    def strain_yy(self, u: Floats) -> Floats:
        stretch = np.diff(u[..., 1], axis=0)
        return (stretch[:, :-1] + stretch[:, 1:]) / (2 * self.heights[:, None])

    def reaction(self, modulus: Floats, u: Floats) -> float:
        """The force in y, which every row of elements carries in full."""
        strain_xx = np.diff(u[-2:, :, 0], axis=1).mean(axis=0) / self.width
        stress = modulus[-1] * (self.strain_yy(u)[-1] + POISSON * strain_xx) / (1 - POISSON**2)
        return float(stress.sum() * self.width)


def kernel_root(points: Floats, length: float) -> Floats:
    """All Karhunen-Loeve terms of one axis, in a form that does not depend on the eigenvectors' signs."""
    values, vectors = np.linalg.eigh(np.exp(-(((points[:, None] - points) / length) ** 2)))
    return vectors * np.sqrt(values.clip(min=0)) @ vectors.T


class LognormalField:
    """Fields on the grid of points (x, y) whose logarithm has the correlation exp(-d^2 / length^2)."""

    def __init__(self, x: Floats, y: Floats, length: float) -> None:
        self.root_x, self.root_y = kernel_root(x, length), kernel_root(y, length)

    def draw(self, mean: float, std: float, rng: np.random.Generator) -> Floats:
        gaussian = self.root_y @ rng.standard_normal((len(self.root_y), len(self.root_x))) @ self.root_x
        variance = np.log1p((std / mean) ** 2)
        return mean * np.exp(np.sqrt(variance) * gaussian - variance / 2)


def histogram(strain: Floats) -> Ints:
    """Counts over the window; the end bins take the strains outside the range."""
    bins = (strain[WINDOW] * (BINS / BIN_RANGE)).clip(0, BINS - 1).astype(np.int64)
    return np.bincount(bins.ravel(), minlength=BINS)


def specimens(columns: int, pairs: int) -> Callable[[], Floats]:
    """Sets up a plate, and returns what gives the strains of one more specimen."""
    plate = Plate(columns, COLUMN_WIDTH, np.tile([BULK_HEIGHT, FUSION_HEIGHT], pairs), STRAIN)
    bulk, fusion = (LognormalField(plate.x, plate.y[phase::2], 1.0) for phase in (0, 1))
    rng = np.random.default_rng(0)
    modulus = np.empty((len(plate.y), len(plate.x)))

    def strain() -> Floats:
        modulus[0::2], modulus[1::2] = bulk.draw(1200, 1000, rng), fusion.draw(400, 430, rng)
        return plate.strain_yy(plate.displacement(modulus))

    return strain


def main() -> None:
    threadpool_limits(1)
    paper = specimens(COLUMNS, LAYER_PAIRS)
    report("sample", best_seconds(lambda: histogram(paper()), 50))
    report("small", best_seconds(specimens(37, 11), 50))
    report("large", best_seconds(specimens(541, 157), 2))
    report("first", best_seconds(lambda: specimens(COLUMNS, LAYER_PAIRS)(), 3))


if __name__ == "__main__":
    main()
