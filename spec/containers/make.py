"""Writes the files in this folder with NumPy, SciPy and h5py. Run it here."""
import h5py
import numpy as np
import scipy.io

# Item [frame, row, col], from 0, is 100 frame + 10 row + col.
FRAMES = np.fromfunction(lambda f, r, c: 100 * f + 10 * r + c, (7, 3, 4))
LAST = FRAMES.transpose(1, 2, 0)
TIMES = np.array([0, 0.5, 1, 1.5, 2.5, 3, 3.5])


def store(file, group, name, value):
    """As MATLAB's -v7.3 does. A list is one field of a struct array."""
    if isinstance(value, dict):
        item, kind = group.create_group(name), "struct"
        for key, inner in value.items():
            store(file, item, key, inner)
    elif isinstance(value, list):
        refs = file.require_group("#refs#")
        items = [[store(file, refs, str(len(refs)), inner).ref] for inner in value]
        return group.create_dataset(name, data=items, dtype=h5py.ref_dtype)
    elif value is None:
        item, kind = group.create_dataset(name, data=np.zeros(2, "u8")), "double"
        item.attrs["MATLAB_empty"] = np.uint8(1)
    elif isinstance(value, str):
        item, kind = group.create_dataset(name, data=[[ord(c)] for c in value], dtype="u2"), "char"
    else:
        value = np.atleast_2d(value).astype("f8").T
        packing = "gzip" if value.size > 1 else None
        item, kind = group.create_dataset(name, data=value, compression=packing), "double"
    item.attrs["MATLAB_class"] = np.bytes_(kind)
    return item


def save_mat73(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            store(file, file, name, value)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def ncorr(stretches, pixtounits, units, strained):
    """u = -0.3 e x and v = e y on 9 x 8 nodes 4 px apart; the first column is invalid."""
    y, x = np.mgrid[0:36:4, 0:32:4]

    def field(of):
        frames = [np.where(x > 0, of(e), 0) for e in stretches]
        return frames if len(frames) > 1 else frames[0]

    strains = {"exx": lambda e: -0.3 * e, "eyy": lambda e: e + 1e-5 * y, "exy": lambda e: 0}
    return {
        "dispinfo": {"radius": 20, "spacing": 3, "pixtounits": pixtounits, "units": units},
        "displacements": {
            "plot_u_ref_formatted": field(lambda e: -0.3 * e * x * pixtounits),
            "plot_v_ref_formatted": field(lambda e: e * y * pixtounits),
        },
        "straininfo": {"radius": 2 if strained else None},
        "strains": {
            f"plot_{name}_ref_formatted": field(of) if strained else None
            for name, of in strains.items()
        },
    }


np.save("columns.npy", np.asfortranarray(FRAMES.astype(">i2")))
np.savez("stored.npz", frames=FRAMES.astype("f4"), fps=25, note="text")
np.savez_compressed("packed.npz", hot=LAST, cold=-LAST, time=TIMES)

records = np.array([[(1.0,), (2.0,)]], dtype=[("gain", "O")])
variables = {"run": {"T": LAST, "t": TIMES, "by": "me"}, "mask": LAST[..., 0].astype("i2"), "set": records}
scipy.io.savemat("v6.mat", variables)
scipy.io.savemat("v7.mat", variables, do_compression=True)
save_mat73("v73.mat", run=variables["run"], mask=variables["mask"], set={"gain": [1, 2]})
save_mat73("ncorr.mat", data_dic_save=ncorr([0.01, 0.02], 12.5, "microns", True))
save_mat73("ncorr-early.mat", data_dic_save=ncorr([0.01], 1, "pixels", False))

with h5py.File("thermondt.h5", "w") as file:
    file.create_dataset("Data/Tdata", data=LAST.astype("u2"), compression="gzip")
    file.create_dataset("MetaData/LookUpTable", data=290 + np.arange(624) / 8, compression="gzip")
    file["MetaData/DomainValues"] = TIMES

with h5py.File("plain.h5", "w") as file:
    file["camera/frames"] = FRAMES.astype(">f4")
    file["camera/frames"].attrs["units"] = "°C"
    file["camera/time"] = 1000 * TIMES
    file["camera/time"].attrs["units"] = np.bytes_("ms")
    file["linked"] = h5py.ExternalLink("thermondt.h5", "/Data/Tdata")
    file.create_dataset("outside", (2, 2), "u1", external=[("make.py", 0, 4)])
    file.create_dataset("unwritten", (4, 4), "f4", chunks=(2, 2))[:2] = 1
    file.create_dataset("lzf", data=np.zeros((8, 8)), compression="lzf")

with h5py.File("chunks.h5", "w") as file:
    for dtype in "f4", "f8", "i4", "u2", ">f4", "i2":
        for shuffle in False, True:
            name = dtype.replace(">", "big_") + "_shuffled" * shuffle
            file.create_dataset(name, data=FRAMES, dtype=dtype, chunks=(3, 2, 3), compression="gzip", shuffle=shuffle)
