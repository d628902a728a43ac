"""The plots of a model's validation. Each returns a matplotlib Figure and needs no display."""

from collections.abc import Mapping
from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

# Sets of points by legend label, each as (x, y).
Series = Mapping[str, tuple[ArrayLike, ArrayLike]]

# Told apart under the common forms of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GUIDE = "#555555"


def plain(text: str) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return text.replace("$", r"\$")


def canvas(x_label: str, y_label: str, title: str = "") -> tuple[Figure, Axes]:
    """An empty plot in the project's style."""
    figure = Figure(figsize=(5.2, 4.0), dpi=110, layout="constrained")
    axes = figure.add_subplot(xlabel=plain(x_label), ylabel=plain(y_label), title=plain(title))
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def scatter(series: Series, x_label: str, y_label: str, title: str = "") -> tuple[Figure, Axes]:
    """Sets of points with a legend."""
    figure, axes = canvas(x_label, y_label, title)
    for label, (x, y) in series.items():
        axes.plot(x, y, "o", markersize=3.5, markeredgewidth=0, alpha=0.6, label=plain(label))
    # A fixed place: looking for the emptiest corner is slow with many points.
    figure.legend(loc="outside lower center", ncols=min(len(series), 4), frameon=False, fontsize="small")
    return figure, axes


def parity(series: Series, quantity: str, title: str = "") -> Figure:
    """Predicted against observed; `series` holds (observed, predicted) pairs."""
    figure, axes = scatter(series, f"Observed {quantity}", f"Predicted {quantity}", title)
    # On a scale of their own, predictions that hardly vary would look like a good fit.
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    limits = min(ends), max(ends)
    axes.plot(limits, limits, color=GUIDE, linewidth=0.8)
    axes.set(xlim=limits, ylim=limits)
    return figure


def png(figure: Figure) -> bytes:
    """The figure as the content of a PNG file."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()
