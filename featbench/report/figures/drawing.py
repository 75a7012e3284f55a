"""Drawing each kind of chart. Markers, dashes and hatching repeat what colour says."""

from itertools import cycle
from math import ceil, sqrt
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from rich.cells import cell_len, chop_cells, set_cell_size

from featbench.report.figures.charts import Bars, Chart, Gallery, Lines, Matrix, Panel

# Okabe and Ito's colours, which people with colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
MARKERS = "os^DvP<X>*"
DASHES = ("-", "--", "-.", ":")
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")
WIDTH = 6.0
CELLS_PER_INCH = 13
LINE_HEIGHT = 0.16
LOG_SPAN = 25
NAME_LENGTH = 48
CLASS_NAME_LENGTH = 24
# matplotlib hides labels that begin with an underscore, as a user's may.
IN_LEGEND = "legend:"

_PLAIN_NUMBERS = FuncFormatter(
    lambda value, _: f"{value:,g}" if abs(value) >= 1e-4 or not value else f"{value:.3g}"
)


def draw(chart: Chart) -> Figure:
    figure = Figure(layout="constrained")
    content = chart.content
    if isinstance(content, Lines):
        width, height = _draw_lines(figure, content)
    elif isinstance(content, Bars):
        width, height = _draw_bars(figure, content)
    elif isinstance(content, Matrix):
        width, height = _draw_matrix(figure, content)
    else:
        width, height = _draw_gallery(figure, content)
    title = _wrapped(chart.title, int(width * (CELLS_PER_INCH - 2)))[:3]
    notes = _wrapped(" ".join(chart.notes), int(width * (CELLS_PER_INCH + 4)))
    figure.suptitle("\n".join(title))
    figure.text(
        0.05,
        0.05,
        "\n".join(notes),
        transform=figure.dpi_scale_trans,
        size=7.5,
        va="bottom",
        color="0.25",
    )
    footer = LINE_HEIGHT * len(notes)
    footer += _legend(figure, width, footer)
    height += footer + LINE_HEIGHT * len(title)
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained", rect=(0, footer / height, 1, 1 - footer / height))
    return figure


def _draw_lines(figure: Figure, lines: Lines) -> tuple[float, float]:
    plots, n_rows, n_columns = _panel_grid(figure, lines.panels, 3)
    styles = _styles(lines.panels)
    series = [one for panel in lines.panels for one in panel.series]
    for plot, panel in zip(plots, lines.panels, strict=True):
        for one in panel.series:
            colour, marker, dash, _ = styles[one.label]
            if not one.x:
                plot.axhline(
                    one.y[0],
                    color=colour,
                    linestyle=dash,
                    linewidth=1.2,
                    label=IN_LEGEND + one.label,
                )
                continue
            size = 4 if len(one.x) < 40 else 0
            plot.plot(
                one.x,
                one.y,
                color=colour,
                linestyle=dash,
                marker=marker,
                markersize=size,
                label=IN_LEGEND + one.label,
            )
            if any(one.spread):
                low, high = (
                    np.subtract(one.y, one.spread),
                    np.add(one.y, one.spread).clip(max=lines.ceiling),
                )
                plot.fill_between(
                    one.x, low.clip(min=0), high, color=colour, alpha=0.13, linewidth=0
                )
        plot.set_xlabel(lines.x_label)
        plot.grid(color="0.9")
    for plot in plots[::n_columns]:
        plot.set_ylabel(lines.y_label)
    _scale(plots[0].xaxis, plots[0].set_xscale, [x for one in series for x in one.x], n_columns)
    if lines.ceiling is None:
        heights = [y for one in series for y in one.y]
        if not _scale(plots[0].yaxis, plots[0].set_yscale, heights, 1, ticks_at_values=False):
            plots[0].set_ylim(bottom=min(0, *heights))
    width = WIDTH if n_columns == 1 else 3.0 * n_columns + 0.5
    return width, (3.4 if n_columns == 1 else 2.8) * n_rows


def _draw_bars(figure: Figure, bars: Bars) -> tuple[float, float]:
    plots, n_rows, n_columns = _panel_grid(figure, bars.panels, 3)
    styles = _styles(bars.panels)
    places: dict[Any, int] = {}
    thickness = 0.8 / len(styles)
    for plot, panel in zip(plots, bars.panels, strict=True):
        for one in panel.series:
            colour, _, _, hatch = styles[one.label]
            offset = (list(styles).index(one.label) + 0.5) * thickness - 0.4
            plot.barh(
                [places.setdefault(name, len(places)) + offset for name in one.x],
                one.y,
                thickness,
                xerr=one.spread if any(one.spread) else None,
                color=colour,
                alpha=0.75,
                hatch=hatch,
                label=IN_LEGEND + one.label,
                edgecolor="white",
                linewidth=0,
                error_kw={"elinewidth": 1, "capsize": 2},
            )
        plot.set_xlabel(bars.y_label)
        plot.grid(axis="x", color="0.9")
    names = [_shortened(name, NAME_LENGTH) for name in places]
    plots[0].set_yticks(range(len(names)), names)
    plots[0].set(xlim=(0, bars.ceiling), ylim=(len(names) - 0.4, -0.6))
    plots[0].xaxis.set_major_formatter(_PLAIN_NUMBERS)
    width = max(WIDTH, max(map(cell_len, names)) / CELLS_PER_INCH + 4.8 * n_columns)
    per_name = max(LINE_HEIGHT if len(names) > 12 else 0.26, 0.13 * len(styles))
    return width, n_rows * (0.9 + per_name * len(names))


def _draw_matrix(figure: Figure, matrix: Matrix) -> tuple[float, float]:
    plot = figure.subplots()
    n_rows, n_columns = matrix.shades.shape
    side = min(0.55, 6.4 / max(n_rows, n_columns))
    size = min(9, 46 * side)
    darkest = matrix.shades.max() or 1
    image = plot.imshow(
        matrix.shades,
        cmap="Blues",
        vmin=0,
        vmax=darkest,
        interpolation="none",
        interpolation_stage="rgba",
        aspect="auto",
    )
    figure.colorbar(image, label=matrix.shade_label, aspect=30, pad=0.02)
    # Digits are about 0.64 of the font size wide.
    longest = max(len(text) for line in matrix.texts for text in line)
    text_size = min(size, 72 * side / (0.7 * max(longest, 1)))
    for (row, column), shade in np.ndenumerate(matrix.shades):
        if (text := matrix.texts[row][column]) and text_size >= 4:
            colour = "white" if shade > 0.55 * darkest else "black"
            plot.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                color=colour,
                size=text_size,
                in_layout=False,
            )
    rows, columns = (
        [_shortened(name, CLASS_NAME_LENGTH) for name in names]
        for names in (matrix.row_names, matrix.column_names)
    )
    name_room = max(map(cell_len, rows + columns)) * size / 115
    is_crowded = name_room > 0.9 * side
    plot.set_xticks(range(n_columns), columns, size=size, rotation=90 * is_crowded)
    plot.set_yticks(range(n_rows), rows, size=size)
    plot.set(xlabel=matrix.x_label, ylabel=matrix.y_label)
    plot.spines[:].set_visible(True)
    return max(4.5, side * n_columns + name_room + 1.5), max(
        2.6, side * n_rows + name_room * is_crowded + 0.7
    )


def _draw_gallery(figure: Figure, gallery: Gallery) -> tuple[float, float]:
    """All images share one plot, which is several times quicker than a plot each."""
    plot = figure.subplots()
    plot.set_axis_off()
    n_images = len(gallery.images)
    n_rows = ceil(n_images / 8)
    n_columns = max(ceil(n_images / n_rows), 1)
    # A long, thin basis would be a hairline in its own proportions.
    tall = float(np.clip(gallery.images[0].shape[0] / gallery.images[0].shape[1], 0.25, 2))
    side = min(1.6, 7.2 / n_columns, 2.4 / sqrt(tall))
    pitch = tall + 0.28 / side
    for at, (image, title) in enumerate(zip(gallery.images, gallery.titles, strict=True)):
        left, top = 1.06 * (at % n_columns), pitch * (at // n_columns)
        low, high = (0, 255) if image.dtype == np.uint8 else (image.min(), image.max())
        plot.imshow(
            image,
            cmap="gray",
            vmin=low,
            vmax=high,
            extent=(left, left + 1, top + tall, top),
            interpolation="none",
        )
        plot.text(
            left + 0.5,
            top + tall + 0.05 / side,
            _shortened(title, int(side * 15)),
            ha="center",
            va="top",
            size=8,
        )
    plot.set(xlim=(0, 1.06 * n_columns - 0.06), ylim=(pitch * n_rows, 0))
    return max(4.5, 1.06 * side * n_columns), side * pitch * n_rows + 0.2


def _panel_grid(figure: Figure, panels: list[Panel], widest: int) -> tuple[list[Any], int, int]:
    n_rows = ceil(len(panels) / widest)
    n_columns = ceil(len(panels) / n_rows)
    plots = list(figure.subplots(n_rows, n_columns, sharex=True, sharey=True, squeeze=False).flat)
    for spare in plots[len(panels) :]:
        spare.remove()
    for plot, panel in zip(plots, panels, strict=False):
        plot.set_title(_shortened(panel.title, 36), size=9, y=1)
        plot.tick_params(labelbottom=True)
    return plots[: len(panels)], n_rows, n_columns


def _styles(panels: list[Panel]) -> dict[str, tuple[str, str, str, str]]:
    """One look for each label, the same in every panel."""
    labels = dict.fromkeys(one.label for panel in panels for one in panel.series)
    looks = zip(cycle(COLOURS), cycle(MARKERS), cycle(DASHES), cycle(HATCHES))
    return dict(zip(labels, looks, strict=False))


def _legend(figure: Figure, width: float, bottom: float) -> float:
    """Add a legend `bottom` inches up the figure, and return its height."""
    drawn = (item for plot in figure.axes for item in (*plot.lines, *plot.containers))
    named = {
        label.removeprefix(IN_LEGEND): item
        for item in drawn
        if (label := str(item.get_label())).startswith(IN_LEGEND) and label != IN_LEGEND
    }
    if not named:
        return 0
    labels = [_shortened(label, int(width * CELLS_PER_INCH) - 10) for label in named]
    fitting = int(width * CELLS_PER_INCH) // (max(map(cell_len, labels)) + 9)
    n_rows = ceil(len(labels) / max(fitting, 1))
    figure.legend(
        named.values(),
        labels,
        loc="lower center",
        ncols=ceil(len(labels) / n_rows),
        bbox_to_anchor=(width / 2, bottom),
        bbox_transform=figure.dpi_scale_trans,
        borderaxespad=0,
    )
    return 0.2 * n_rows + 0.05


def _scale(
    axis: Any, set_scale: Any, values: list[Any], n_panels: int, ticks_at_values: bool = True
) -> bool:
    """Choose a linear or logarithmic axis and its ticks. Returns whether it is logarithmic."""
    distinct = np.unique(values)
    is_even = len(distinct) > 2 and np.diff(distinct).max() < 3 * np.median(np.diff(distinct))
    is_log = bool(distinct[0] > 0 and distinct[-1] > LOG_SPAN * distinct[0] and not is_even)
    places = np.log(distinct) if is_log else distinct
    if is_log:
        set_scale("log")
        axis.set_minor_locator(NullLocator())
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if np.ptp(places) < 7 / n_panels else (1,))
        )
    elif np.issubdtype(distinct.dtype, np.integer):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    closest = min(np.diff(places), default=np.inf)
    if ticks_at_values and closest > np.ptp(places) * (0.06 if n_panels == 1 else 0.1):
        axis.set_ticks(distinct)
    axis.set_major_formatter(_PLAIN_NUMBERS)
    return is_log


def _shortened(text: str, length: int) -> str:
    """Cut from the middle, as names often differ only at the end."""
    if cell_len(text) <= length:
        return text
    ending = set_cell_size(text[::-1], length // 2)[::-1]
    return f"{set_cell_size(text, (length - 1) // 2)}…{ending}"


def _wrapped(text: str, length: int) -> list[str]:
    lines: list[str] = []
    for word in (piece for whole in text.split() for piece in chop_cells(whole, length)):
        if lines and cell_len(lines[-1]) + cell_len(word) < length:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
