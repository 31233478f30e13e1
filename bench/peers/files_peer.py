"""Writes the files of bench/cases/files.lua into a folder, and times reading and writing them with
NumPy, SciPy, h5py, Pillow, tifffile, meshio and scikit-fem."""

import os
import subprocess
import sys
import timeit
from contextlib import chdir

import h5py
import meshio
import numpy as np
import skfem
import tifffile
from PIL import Image
from scipy import io, ndimage

rng = np.random.default_rng(1)


def anew(work, ending):
    """Every write makes a new file, which like lamina's gets its name only when it is whole."""

    def run():
        work()
        os.rename("out" + ending, "whole" + ending)
        os.remove("whole" + ending)

    return run


def on_text(rows, columns):
    y, x = np.mgrid[:rows, :columns].reshape(2, -1) * 0.37
    strain = rng.normal(2e-3, 1e-3, (rows, columns))
    points = np.stack([x, y, 1e-3 * x, 2e-3 * y, strain.ravel()], 1)
    np.savetxt("table.csv", points, "%.6g", ",", header="x,y,u,v,eyy", comments="")
    np.savetxt("exact.csv", points, "%.18e", ",", header="x,y,u,v,eyy", comments="")
    np.savetxt("matrix.csv", strain, "%.6g", ";")
    np.savetxt("thermal.csv", 1e4 * strain, "%.2f", ";", header="Temperature (C)", comments="")
    np.save("matrix.npy", strain.astype(np.float32))
    return {
        "table": lambda: np.loadtxt("table.csv", delimiter=",", skiprows=1),
        "table_19_digits": lambda: np.loadtxt("exact.csv", delimiter=",", skiprows=1),
        "strain_table": lambda: np.loadtxt("table.csv", delimiter=",", skiprows=1),
        "strain_matrix": lambda: np.loadtxt("matrix.csv", delimiter=";"),
        "thermal_text": lambda: np.loadtxt("thermal.csv", np.float32, delimiter=";", skiprows=1) + 273.15,
        "write_csv": anew(lambda: np.savetxt("out.csv", np.load("matrix.npy"), "%.9g", ","), ".csv"),
    }


def from_hdf5(name):
    with h5py.File(name) as file:
        return file["T"][:]


def on_stacks(*shape):
    frames = rng.normal(300, 0.05, shape).round(2).astype(np.float32)
    np.save("stack.npy", frames)
    np.save("counts.npy", (frames * 50).astype(np.int16))
    np.savez("stack.npz", T=frames)
    np.savez_compressed("packed.npz", T=frames)
    io.savemat("stack.mat", {"T": frames.transpose(1, 2, 0)})
    io.savemat("packed.mat", {"T": frames.transpose(1, 2, 0)}, do_compression=True)
    for name, compression in ("stack.h5", None), ("packed.h5", "gzip"):
        with h5py.File(name, "w") as file:
            file.create_dataset("T", data=frames, compression=compression)
    tifffile.imwrite("stack.tif", frames, photometric="minisblack")
    return {
        "npy": lambda: np.load("stack.npy"),
        "npy_i16": lambda: np.load("counts.npy").astype(np.float32),
        "npz": lambda: np.load("stack.npz")["T"],
        "npz_packed": lambda: np.load("packed.npz")["T"],
        "mat": lambda: io.loadmat("stack.mat")["T"],
        "mat_packed": lambda: io.loadmat("packed.mat")["T"],
        "hdf5": lambda: from_hdf5("stack.h5"),
        "hdf5_packed": lambda: from_hdf5("packed.h5"),
        "tiff_stack": lambda: tifffile.imread("stack.tif"),
        "write_npy": anew(lambda: np.save("out.npy", frames), ".npy"),
        "write_mat": anew(lambda: io.savemat("out.mat", {"T": frames}), ".mat"),
        "write_tiff_stack": anew(lambda: tifffile.imwrite("out.tif", frames, photometric="minisblack"), ".tif"),
    }


def on_pictures(*shape):
    paint = ndimage.uniform_filter(rng.random(shape, np.float32), 5) > 0.5
    grey = (30 + ndimage.uniform_filter(180.0 * paint, 3) + rng.normal(0, 2, shape)).astype(np.uint8)
    picture, deep = Image.fromarray(grey), grey * np.uint16(257)
    picture.save("grey.png", compress_level=1)
    Image.fromarray(np.stack([grey, grey // 2, grey // 3], 2)).save("colour.png", compress_level=1)
    picture.save("grey.jpg", quality=92)
    picture.save("grey.bmp")
    picture.save("lzw.tif", compression="tiff_lzw")
    tifffile.imwrite("deep.tif", deep)
    return {
        "png": lambda: np.asarray(Image.open("grey.png")),
        "png_colour": lambda: np.asarray(Image.open("colour.png").convert("L")),
        "jpeg": lambda: np.asarray(Image.open("grey.jpg")),
        "bmp": lambda: np.array(Image.open("grey.bmp")),
        "tiff": lambda: tifffile.imread("deep.tif"),
        "tiff_lzw": lambda: np.asarray(Image.open("lzw.tif")),
        "write_png": anew(lambda: picture.save("out.png", compress_level=1), ".png"),
        "write_tiff": anew(lambda: tifffile.imwrite("out.tif", deep), ".tif"),
    }


def with_boundary(read):
    """A mesh that knows its boundary, as lamina's does."""
    nodes, triangles = read.points[:, :2].T.copy(), read.cells_dict["triangle"].T.copy()
    return skfem.MeshTri(nodes, triangles).boundary_facets()


def on_meshes(rows, columns):
    points = np.pad(np.mgrid[:rows, :columns].reshape(2, -1).T + rng.random((rows * columns, 2)) / 4, ((0, 0), (0, 1)))
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (corners + [[0, columns, 1], [1, columns, columns + 1]]).reshape(-1, 3)
    tags = [np.ones(len(triangles), int)]
    mesh = meshio.Mesh(points, {"triangle": triangles})
    tagged = meshio.Mesh(points, mesh.cells, cell_data={"gmsh:physical": tags, "gmsh:geometrical": tags})
    tagged.write("text2.msh", "gmsh22", binary=False)
    mesh.write("text4.msh", "gmsh", binary=False)
    mesh.write("binary4.msh", "gmsh", binary=True)
    mesh.write("deck.inp")
    return {
        "gmsh2_text": lambda: meshio.read("text2.msh", "gmsh"),
        "gmsh4_text": lambda: meshio.read("text4.msh", "gmsh"),
        "gmsh4_binary": lambda: with_boundary(meshio.read("binary4.msh", "gmsh")),
        "abaqus": lambda: meshio.read("deck.inp"),
        "write_vtu": anew(lambda: mesh.write("out.vtu", compression=None), ".vtu"),
    }


def on_command_line():
    def run(code):
        return lambda: subprocess.run([sys.executable, "-c", "import numpy as np;" + code], check=True)

    summary = ";np.nanmin(a), np.nanmean(a), np.nanmax(a)"
    return {
        "info_table": run("a = np.loadtxt('table.csv', delimiter=',', skiprows=1)[:, 4]" + summary),
        "info_hdf5": run("import h5py; a = h5py.File('stack.h5')['T'][:]" + summary),
        "convert_mat_npy": run("from scipy import io; np.save('out.npy', io.loadmat('stack.mat')['T'].transpose(2, 0, 1))"),
        "convert_npy_tif": run("import tifffile; tifffile.imwrite('out.tif', np.load('stack.npy'), photometric='minisblack')"),
    }


SIZES = {
    "small": [(37, 53), (11, 61, 83), (241, 323), (23, 31)],
    "large": [(409, 613), (23, 509, 641), (2003, 3001), (211, 307)],
}

folder, size = sys.argv[1:]
with chdir(folder):
    text, stack, picture, mesh = SIZES[size]
    tasks = on_text(*text) | on_stacks(*stack) | on_pictures(*picture) | on_meshes(*mesh) | on_command_line()
    for name, work in tasks.items():
        repeats = max(2, min(30, int(0.1 / timeit.timeit(work, number=1))))
        print(f"{name} {1e3 * min(timeit.repeat(work, number=1, repeat=repeats)):.6f} ms")
