"""The figures of bench/cases/plots.lua in Matplotlib, each by its quickest ordinary call."""

import base64
import io

import numpy as np
from matplotlib.figure import Figure
from timing import best_seconds, report

random = np.random.default_rng(1)


def figures(count):
    x, y, side = random.normal(size=count), random.normal(size=count), int(count**0.5)
    walk, cells = y.cumsum(), random.normal(size=(side, side)).astype(np.float32)

    def line(axes):
        axes.plot(walk, label="Walk")
        axes.legend(loc="best")

    return {
        "line": line,
        "scatter": lambda axes: axes.plot(x, y, ".", markersize=1.2, mew=0, alpha=0.2, rasterized=count > 2000),
        "histogram": lambda axes: axes.stairs(*np.histogram(x, 50), fill=True),
        "heat_map": lambda axes: axes.figure.colorbar(axes.imshow(cells, interpolation_stage="data", aspect="auto")),
    }


def render(draw, kind):
    """As many pixels as lamina's PNG, 960 x 640."""
    figure, file = Figure(figsize=(4.8, 3.2), dpi=200), io.BytesIO()
    draw(figure.add_subplot(title="Title", xlabel="Time", ylabel="Value"))
    figure.savefig(file, format=kind)
    return file.getvalue()


def page():
    images = [base64.b64encode(render(draw, "svg")).decode() for draw in figures(1009).values()]
    rows = ["".join(f"<td>{cell:.4g}</td>" for cell in row) for row in random.normal(size=(200, 6))]
    return "".join(images + rows)


report("report", best_seconds(page, 2))
for count in 1009, 3000017:
    for name, draw in figures(count).items():
        for kind in "png", "svg":
            report(f"{name}_{count}_{kind}", best_seconds(lambda: render(draw, kind), 2))
