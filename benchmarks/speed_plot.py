"""The plot of accuracy against speed on English-EWT, which speed.py draws."""

from collections.abc import Mapping
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

PEER = "UDPipe 1"
# Their speed was not measured here, so they are lines and not points.
PUBLISHED_LAS = {"UDPipe 2 with BERT (published)": 89.9, "Stanza (published)": 86.8}
BLUE, GREY = "#0072B2", "#666666"


class Point(NamedTuple):
    speed: float  # words a second
    las: float


def save_plot(points: Mapping[str, Point], path: str) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, las in PUBLISHED_LAS.items():
        axes.axhline(las, color=GREY, linestyle="--", linewidth=0.8)
        axes.annotate(name, (0.01, las), (0, -10), ("axes fraction", "data"), "offset points", color=GREY, size=8)
    for name, point in points.items():
        colour, shape = (GREY, "s") if name == PEER else (BLUE, "o")
        axes.plot(*point, shape, color=colour)
        axes.annotate(
            f"{name}, given the tokens" if name == PEER else name,
            point,
            (7, -3),
            textcoords="offset points",
            color=colour,
            size=9,
        )
    speeds = [point.speed for point in points.values()]
    limits = (min(speeds) / 2, max(speeds) * 8)  # the names stand to the right of the points
    axes.set(
        xscale="log", xlim=limits, xlabel="Words a second, on one core", ylabel="LAS from raw text, on English-EWT"
    )
    axes.set_title("parsuite's models (blue) beside other parsers (grey)", size=10)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "speed"}):
        figure.savefig(path, metadata={"Date": None})
