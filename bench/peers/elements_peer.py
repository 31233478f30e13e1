"""The tasks of bench/cases/elements.lua in scikit-fem, SciPy, CHOLMOD and Matplotlib's triangles."""

import numpy as np
import skfem
from matplotlib import tri
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist
from skfem.models import elasticity, laplace, mass
from sksparse import cholmod
from timing import report_tasks

GAMMA = 1 - np.sqrt(0.5)
random = np.random.default_rng(1)


def lines(columns, rows):
    return np.arange(columns + 1.0), np.arange(rows + 1.0)


def scattered(columns, rows):
    grid = skfem.MeshTri.init_tensor(*lines(columns, rows))
    nodes, inner = grid.p.copy(), grid.interior_nodes()
    nodes[:, inner] += random.uniform(-0.2, 0.2, (2, len(inner)))
    return nodes, grid.t


def factorise(matrix):
    if hasattr(cholmod, "cho_factor"):
        return cholmod.cho_factor(matrix.tocsc()).solve
    return cholmod.cholesky(matrix.tocsc())


def conduct(mesh, columns, steps):
    basis = skfem.Basis(mesh, skfem.ElementTriP1())
    right = skfem.FacetBasis(mesh, basis.elem, facets=mesh.facets_satisfying(lambda x: x[0] == columns, True))
    film = 1e-2 * mass.assemble(right)
    matrix, free = 0.3 * laplace.assemble(basis) + film, mesh.p[0] > 0
    state = np.where(free, 293.0, 350.0)
    if steps:
        store = 1.56 * mass.assemble(basis) / (GAMMA * 60 / steps)
        matrix = matrix + store
    load = 293 * film.sum(1).A1 - matrix @ np.where(free, 0, state)
    solve = factorise(matrix[free][:, free])
    if not steps:
        return solve(load[free])
    for _ in range(steps):
        stage = state.copy()
        stage[free] = solve((load + store @ state)[free])
        state[free] = solve((load + store @ (state + (stage - state) * (1 / GAMMA - 1)))[free])
    return state


def on_meshes(columns, rows):
    nodes, triangles = scattered(columns, rows)
    mesh = skfem.MeshTri(nodes, triangles)
    element = skfem.ElementVector(skfem.ElementTriP1())
    form = elasticity.linear_elasticity(*elasticity.lame_parameters(1, 0.3))
    # Recovery at its best: its bases are built beforehand, and that of the centres as a sparse matrix.
    corners = skfem.Basis(mesh, element, quadrature=(element.refdom.p, np.ones(3)))
    centres = skfem.Basis(mesh, element, quadrature=(np.full((2, 1), 1 / 3), np.array([0.5])))
    weights = np.array([(f[0].grad[0, 0] + 0.3 * f[0].grad[1, 1])[:, 0] for f in centres.basis])
    numbers = np.arange(mesh.nelements)
    stress = sparse.csr_array((weights.ravel(), (np.tile(numbers, 6), centres.element_dofs.ravel())))
    u, moduli, places = random.random(centres.N), random.random(mesh.nelements), random.random((2, columns * rows))

    def at_nodes():
        slope, users = corners.interpolate(u).grad, mesh.t.T.ravel()
        return np.bincount(users, (moduli[:, None] * (slope[0, 0] + 0.3 * slope[1, 1])).ravel()) / np.bincount(users)

    def at_points():
        return tri.LinearTriInterpolator(tri.Triangulation(*nodes, triangles.T), u[::2])(*places * [[columns], [rows]])

    return {
        "grid_mesh": lambda: skfem.MeshQuad.init_tensor(*lines(columns, rows)).boundary_facets(),
        "triangle_mesh": lambda: skfem.MeshTri(nodes, triangles).boundary_facets(),
        "elastic_set_up": lambda: form.elemental(skfem.Basis(mesh, element, intorder=1)),
        "stress_at_centres": lambda: moduli * (stress @ u),
        "stress_at_nodes": at_nodes,
        "read_at_points": at_points,
        "steady_conduction": lambda: conduct(mesh, columns, 0),
        "20_steps_of_conduction": lambda: conduct(mesh, columns, 20),
    }


def grid_field(columns, rows, length, power=2):
    """The terms that keep 99.9% of the variance, and the variance that they give each element."""
    (a, x), (b, y) = (
        linalg.eigh(linalg.toeplitz(np.exp(-np.minimum((np.arange(n) / length) ** power, 69))), driver="evd")
        for n in (columns, rows)
    )
    values = np.outer(b, a)
    falling = np.sort(values, None)[::-1]
    values[values < falling[np.searchsorted(falling.cumsum(), 0.999 * values.sum())]] = 0
    i, j = values.any(1), values.any(0)
    return y[:, i] ** 2 @ values[i][:, j] @ (x[:, j] ** 2).T


def scattered_field(columns, rows, length, terms=None):
    nodes, triangles = scattered(columns, rows)
    centres = nodes[:, triangles].mean(1).T / length

    def expand():
        matrix = np.exp(-np.minimum(cdist(centres, centres, "sqeuclidean"), 69))
        return eigsh(matrix, terms, tol=1e-4) if terms else linalg.eigh(matrix, driver="evd")

    return expand


for size in (23, 17), (311, 203):
    report_tasks({f"{name}_{size[0]}": work for name, work in on_meshes(*size).items()}, 3)
report_tasks(
    {
        "field_on_37x23": lambda: grid_field(37, 23, 4),
        "field_on_1201x401": lambda: grid_field(1201, 401, 30),
        "rough_field_on_601x401": lambda: grid_field(601, 401, 30, 1),
        "field_on_1426_triangles": scattered_field(31, 23, 4),
        "30_terms_on_5734_triangles": scattered_field(61, 47, 12, 30),
    },
    2,
)
