"""Active thermography of a plate with flat-bottomed holes: the numba peer.

Explicit finite volumes, one column per pixel, nodes on both faces. A constant stencil
sweeps the plate; a short list then redoes the nodes at holes and edges. SI units.

Usage: python thermal_peer.py [sequence.npy]
"""

import math
import sys
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numba import njit
from numpy.typing import NDArray
from timing import best_seconds, report

Floats = NDArray[np.float32]
SIGMA = 5.670374419e-8
RAYS = 4  # rays per pixel side, from each source into each hole


@dataclass(frozen=True)
class Hole:
    """A cylinder that opens to the rear face; x and y count from the plate's centre."""

    x: float
    y: float
    diameter: float
    depth: float


@dataclass(frozen=True)
class Material:
    conductivity: float = 0.29
    density: float = 1300.0
    heat_capacity: float = 1200.0
    emissivity: float = 0.95  # grey: also the absorbed share of the lamp's light


@dataclass(frozen=True)
class Lamp:
    """Isotropic points: a centre and rings of eight, from 100% down to 20% power."""

    power: float = 1070.0
    distance: float = 0.1
    ring_radii: tuple[float, ...] = (0.01, 0.02, 0.03, 0.04)
    x: float = 0.0
    y: float = 0.0

    def sources(self) -> NDArray[np.float64]:
        """Rows of x, y and watts."""
        radius = np.r_[0.0, np.repeat(self.ring_radii, 8)]
        share = np.r_[1.0, np.repeat(np.linspace(1, 0.2, len(self.ring_radii) + 1)[1:], 8)]
        angle = np.arange(radius.size) * np.pi / 4
        watts = self.power * share / share.sum()
        return np.c_[self.x + radius * np.cos(angle), self.y + radius * np.sin(angle), watts]


PAPER_HOLES = tuple(
    Hole(0.0175 * (i - 2), 0.0175 * (j - 2), 0.0014 * (i + 1), 0.0007 * (j + 2))
    for j in range(5)
    for i in range(5)
)


@dataclass(frozen=True)
class Plate:
    side: float = 0.105
    thickness: float = 0.007
    holes: tuple[Hole, ...] = PAPER_HOLES  # apart from each other and from the edges
    material: Material = Material()
    lamp: Lamp = Lamp()
    mode: Literal["transmission", "reflection"] = "transmission"
    heating_time: float = 60.0
    frames: int = 360
    frame_time: float = 1.0
    ambient: float = 293.15
    convection: float = 10.0
    pixels: int = 220
    layers: int = 20


@njit(fastmath=True)
def _irradiance(x, y, source, distance):
    squared = (x - source[0]) ** 2 + (y - source[1]) ** 2 + distance**2
    return source[2] * distance / (4 * np.pi * squared * np.sqrt(squared))


@njit(fastmath=True)
def _deposit(field, level, j, i, amount):
    k = min(int(level), field.shape[0] - 2)
    field[k, j, i] += amount * (k + 1 - level)
    field[k + 1, j, i] += amount * (level - k)


@njit(fastmath=True)
def _drill(solid, area, flux, hole, sources, distance, dx, dz):
    """Remove one hole, and move the light on its mouth to the wall or floor it strikes."""
    x, y, radius, depth = hole
    layers, half, pitch = len(solid), solid.shape[1] * dx / 2, dx / RAYS
    floor = round(layers - depth / dz, 4)
    reach = int(radius / pitch) + 2
    for b in range(int((y + half) / pitch) - reach, int((y + half) / pitch) + reach):
        for a in range(int((x + half) / pitch) - reach, int((x + half) / pitch) + reach):
            u, v = (a + 0.5) * pitch - half - x, (b + 0.5) * pitch - half - y
            share = min((radius - math.sqrt(u * u + v * v)) / pitch + 0.5, 1.0) / RAYS**2
            if share <= 0:
                continue
            j, i = b // RAYS, a // RAYS
            for k in range(int(floor), layers):
                solid[k, j, i] -= share * min(k + 1 - floor, 1.0)
            _deposit(area, floor, j, i, share)
            inside = max(radius**2 - u * u - v * v, 0.0)
            for source in sources:
                su, sv = (x + u - source[0]) / distance, (y + v - source[1]) / distance
                slope, along = su * su + sv * sv + 1e-12, u * su + v * sv
                fall = min((math.sqrt(along**2 + slope * inside) - along) / slope, depth)
                push = 1.0 if fall == depth else 1 + dx / (2 * radius)  # into the wall
                hit_i = int((x + push * (u + fall * su) + half) / dx)
                hit_j = int((y + push * (v + fall * sv) + half) / dx)
                light = share * _irradiance(x + u, y + v, source, distance)
                _deposit(flux, max(layers - fall / dz, floor), hit_j, hit_i, light)


@njit(fastmath=True, inline="always")
def _loss(rise, law):
    return rise * (law[0] + rise * (law[1] + rise * (law[2] + rise * law[3])))


@njit(fastmath=True)
def _step(old, new, n, rx, rz, face_gain, law, lamp, flux, nodes, weights):
    """Advance the flat field, which has one spare layer at each end, by one time step."""
    size, top = n * n, len(flux) - 1
    keep = np.float32(1 - 4 * rx - 2 * rz)
    for k in range(top + 1):
        at = (k + 1) * size
        out, here = new[at : at + size], old[at:]
        west, east, south, north = old[at - 1 :], old[at + 1 :], old[at - n :], old[at + n :]
        below = old[at - size if k > 0 else at + size :]
        above = old[at + size if k < top else at - size :]
        for c in range(size):
            sides = west[c] + east[c] + south[c] + north[c]
            out[c] = keep * here[c] + rx * sides + rz * (below[c] + above[c])
        if k == 0 or k == top:
            light = flux[k]
            for c in range(size):
                out[c] += face_gain * (lamp * light[c] - _loss(here[c], law))
    one, row, layer = np.uint64(1), np.uint64(n), np.uint64(size)
    for m in range(len(nodes)):
        c, w = nodes[m], weights[m]
        t = old[c]
        new[c] = (
            t + w[0] * (old[c - layer] - t) + w[1] * (old[c + layer] - t)
            + w[2] * (old[c - row] - t) + w[3] * (old[c + row] - t)
            + w[4] * (old[c - one] - t) + w[5] * (old[c + one] - t)
            + w[6] * lamp - w[7] * _loss(t, law)
        )  # fmt: skip


def _geometry(plate: Plate, dx: float, dz: float) -> tuple[Floats, Floats, Floats]:
    """Solid share of each layer; cooled area and absorbed flux of each node, per pixel area."""
    n, lamp, sources = plate.pixels, plate.lamp, plate.lamp.sources()
    solid = np.ones((plate.layers, n, n), np.float32)
    area, flux = np.zeros((2, plate.layers + 1, n, n), np.float32)
    from_rear = plate.mode == "transmission"
    behind = sources if from_rear else sources[:0]
    for h in plate.holes:
        hole = (h.x, h.y, h.diameter / 2, h.depth)
        _drill(solid, area, flux, hole, behind, lamp.distance, dx, dz)
    solid[solid < 1e-5] = 0
    rear = np.maximum(1 - area.sum(0), 0)
    axis = (np.arange(n) + 0.5) * dx - plate.side / 2
    light = sum(_irradiance(axis[None], axis[:, None], s, lamp.distance) for s in sources)
    flux[-1 if from_rear else 0] += light * rear if from_rear else light
    area[0] += 1
    area[-1] += rear
    height = np.convolve(np.ones(plate.layers), [0.5, 0.5])[:, None] * dz / dx
    for edge in (area[:, 0], area[:, -1], area[:, :, 0], area[:, :, -1]):
        edge += height
    return solid, area, flux * np.float32(plate.material.emissivity)


def _irregular(
    solid: Floats, area: Floats, flux: Floats, rx: float, rz: float, gain: float
) -> tuple[NDArray[np.uint64], Floats]:
    """The nodes that the constant stencil gets wrong, and eight weights for each."""
    link = np.pad(solid, 1)
    mass = np.pad((link[:-1] + link[1:]) / 2, ((1, 1), (0, 0), (0, 0)))
    cut = (link[:-1] != 1) & (np.arange(len(area)) > 0)[:, None, None]
    cut[:-1] |= link[1:-1] != 1
    odd = cut[:, 1:-1, 1:-1] | cut[:, :-2, 1:-1] | cut[:, 2:, 1:-1]
    odd |= cut[:, 1:-1, :-2] | cut[:, 1:-1, 2:]
    odd[1:-1] |= flux[1:-1] != 0
    k, j, i = np.nonzero(odd & (mass[1:-1, 1:-1, 1:-1] > 0))
    own = mass[k + 1, j + 1, i + 1]
    columns = [rz * link[k, j + 1, i + 1], rz * link[k + 1, j + 1, i + 1]]
    for b, a in ((0, 1), (2, 1), (1, 0), (1, 2)):
        columns.append(rx * np.minimum(own, mass[k + 1, j + b, i + a]))
    columns += [gain * flux[k, j, i], gain * area[k, j, i]]
    nodes = np.ravel_multi_index((k + 1, j, i), (len(area) + 2, *area.shape[1:]))
    return nodes.astype(np.uint64), (np.stack(columns, 1) / own[:, None]).astype(np.float32)


def simulate(plate: Plate) -> Floats:
    """Front temperatures in kelvin, [frame, y, x]; frame f is at (f + 1) * frame_time."""
    n, material, ambient = plate.pixels, plate.material, plate.ambient
    dx, dz = plate.side / n, plate.thickness / plate.layers
    capacity = material.density * material.heat_capacity
    diffusivity = material.conductivity / capacity
    steps = math.ceil(1.05 * plate.frame_time * diffusivity * (4 / dx**2 + 2 / dz**2))
    dt = plate.frame_time / steps
    rx, rz, gain = diffusivity * dt / dx**2, diffusivity * dt / dz**2, dt / (capacity * dz)
    solid, area, flux = _geometry(plate, dx, dz)
    nodes, weights = _irregular(solid, area, flux, rx, rz, gain)
    law = material.emissivity * SIGMA * np.array([4 * ambient**3, 6 * ambient**2, 4 * ambient, 1])
    law[0] += plate.convection
    stencil = (n, *np.float32([rx, rz, 2 * gain]), tuple(np.float32(law)))
    flux = flux.reshape(len(flux), -1)

    old, new = np.zeros((2, (plate.layers + 3) * n * n), np.float32)  # rise above ambient
    sequence = np.empty((plate.frames, n, n), np.float32)
    for frame in range(plate.frames):
        for step in range(frame * steps, (frame + 1) * steps):
            lamp = np.float32(min(max(plate.heating_time / dt - step, 0), 1))
            _step(old, new, *stencil, lamp, flux, nodes, weights)
            old, new = new, old
        np.add(old[n * n : 2 * n * n].reshape(n, n), np.float32(ambient), out=sequence[frame])
    return sequence


def main() -> None:
    plate = Plate()
    if len(sys.argv) > 1:
        np.save(sys.argv[1], simulate(plate))
        return
    odd = replace(plate, side=0.041, pixels=67, thickness=0.003, layers=13, lamp=Lamp(power=500.0))
    odd = replace(odd, holes=(Hole(0.005, -0.003, 0.006, 0.002),), heating_time=7.0)
    report("odd_plate", best_seconds(lambda: simulate(replace(odd, frames=173, frame_time=0.5))))
    report("thermal_sequence", best_seconds(lambda: simulate(plate), 2))


if __name__ == "__main__":
    main()
