"""Writes an unseen plate for the inspection's figures, solved by thermal_peer.py.

Usage: python thermal_plates.py FOLDER COUNT

Every sixth plate is sound. The others have the paper's 25 holes at random places. N.npy is the
recording, with 0.03 K of noise and 0.3% of mottle; N.json lists the holes in pixels and mm.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter
from thermal_peer import PAPER_HOLES, Lamp, Material, Plate, simulate

PIXEL = 0.105 / 220


def scatter(rng):
    holes = []
    for hole in sorted(PAPER_HOLES, key=lambda hole: -hole.diameter):
        while True:
            x, y = rng.uniform(-0.046, 0.046, 2)
            gaps = (np.hypot(x - h.x, y - h.y) - (hole.diameter + h.diameter) / 2 for h in holes)
            if all(gap > 0.004 for gap in gaps):
                holes.append(replace(hole, x=x, y=y))
                break
    return tuple(holes)


def write(folder, number):
    rng = np.random.default_rng(number)
    x, y = rng.uniform(-0.02, 0.02, 2)
    plate = Plate(
        holes=() if number % 6 == 0 else scatter(rng),
        material=Material(conductivity=0.29 * rng.uniform(0.7, 1.2)),
        lamp=Lamp(distance=rng.uniform(0.08, 0.15), x=x, y=y),
        convection=rng.uniform(5, 15),
    )
    rise = simulate(plate) - plate.ambient
    mottle = gaussian_filter(rng.standard_normal((220, 220)), 1)
    rise *= 1 + 0.003 * mottle / mottle.std()
    rise += 0.03 * rng.standard_normal(rise.shape, np.float32)
    np.save(folder / f"{number}.npy", (plate.ambient + rise).astype(np.float32))
    holes = [
        {
            "row": h.y / PIXEL + 109.5,
            "col": h.x / PIXEL + 109.5,
            "diameter": 1e3 * h.diameter,
            "depth": 1e3 * (plate.thickness - h.depth),
        }
        for h in plate.holes
    ]
    (folder / f"{number}.json").write_text(json.dumps(holes))


for number in range(1, int(sys.argv[2]) + 1):
    write(Path(sys.argv[1]), number)
