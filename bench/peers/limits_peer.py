"""The limits of one core: the time of a GFLOP in OpenBLAS's sgemm, and of moving 2^k bytes by memcpy."""

import numpy as np
from timing import best_seconds, report

SIDE = 1536

a, b, c = np.ones((3, SIDE, SIDE), np.float32)
report("gigaflop", best_seconds(lambda: np.matmul(a, b, out=c), 9) * 1e9 / (2 * SIDE**3))
for power in range(16, 30):
    source, target = np.ones((2, 2 ** (power - 1)), np.uint8)
    report(f"move_{power}", best_seconds(lambda: np.copyto(target, source), 5))
