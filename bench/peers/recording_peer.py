"""A FLIR recording as a careful NumPy user would stream it: `info` or `convert`, then its file."""

import sys
import time

import numpy as np

task, path, first_byte, frame_bytes = sys.argv[1:3] + [int(word) for word in sys.argv[3:]]
start = time.perf_counter()
blocks = np.memmap(path, np.uint8, "r").reshape(-1, frame_bytes)
with np.errstate(all="ignore"):
    kelvin = (1398.1 / np.log(14985.93 / 0.011283217 / (np.arange(65536) - 6233) + 1)).astype(np.float32)
frames = (kelvin.take(block[first_byte:].view("<u2")) for block in blocks)
if task == "info":
    np.array([(frame.min(), frame.sum(), frame.max()) for frame in frames]).mean(0)
else:
    with open(path + ".npy", "wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(blocks), 512, 640)}
        np.lib.format.write_array_header_1_0(file, header)
        for frame in frames:
            frame.tofile(file)
print(f"{task} {1e3 * (time.perf_counter() - start):.3f} ms")
