"""The tables that a run prints."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from featbench.report import captions
from featbench.report.results import Results
from featbench.report.scoring import Scoreboard, scoreboards
from featbench.report.sweep import axes_of, describe
from featbench.report.tables import Column, Table, introduction, pivot_tables, row_columns

LONG_SWEEP = 24
LINE_LIMIT = 100
GAP = 2
# Shown in this order of need, as far as the width allows.
OPTIONAL_COLUMNS = ("n_features", "p_value", "interval", "n_components")


def print_results(results: Results, console: Console) -> None:
    for board in scoreboards(results):
        alone = len(results.experiments) == 1 and results.title
        console.print()
        console.print(Text(captions.title_of(results if alone else board.experiment), "bold"))
        console.print(Text(introduction(board)))
        for table in _tables(board, console.width):
            console.print()
            if table.caption:
                console.print(Text(table.caption, "italic"))
            console.print(_rich_table(table))
            if len(table.lines) > LINE_LIMIT:
                console.print(f"... and {len(table.lines) - LINE_LIMIT:,} more lines in summary.md")
        console.print()
        for note in captions.legend(board) + captions.row_notes(board):
            console.print(Text(note))
    for note in captions.data_notes(results.datasets):
        console.print(Text(note))


def _tables(board: Scoreboard, width: int) -> list[Table]:
    if len(board.scores) > LONG_SWEEP:
        for n_columns in range(width // 16, 1, -1):
            pivots = pivot_tables(board, n_columns)
            if pivots and all(_width(table.columns) <= width for table in pivots):
                return pivots
    columns = row_columns(board)
    rows = board.experiment.rows
    axes = axes_of(rows)
    if board.experiment.metric == "accuracy":
        columns["rate"] = columns["rate"]._replace(heading="Rate (%)")

    def chosen(names: list[str]) -> list[Column]:
        return [column for name, column in columns.items() if name in names]

    names = ["row", *axes, "rate", "time"]
    if len(axes) > 1 and _width(chosen(names)) > width:
        # One column of text wraps more kindly than several.
        columns[axes[0]] = Column.of("Method", [describe(row, axes) for row in rows], False)
        names = ["row", axes[0], "rate", "time"]
    for name in OPTIONAL_COLUMNS:
        if _width(chosen([*names, name])) <= width:
            names.append(name)
    return [Table("", chosen(names))]


def _width(columns: list[Column]) -> int:
    return GAP * (len(columns) - 1) + sum(
        max(cell_len(text) for text in (column.heading, *(cell.text for cell in column.cells)))
        + column.mark_width
        for column in columns
    )


def _rich_table(table: Table) -> RichTable:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    rooms = [column.mark_width for column in table.columns]
    for column, room in zip(table.columns, rooms, strict=True):
        shown.add_column(
            _padded(column.heading, "", room),
            justify="right" if column.numeric else "left",
            no_wrap=column.numeric,
            overflow="fold",
        )
    for line in table.lines[:LINE_LIMIT]:
        shown.add_row(
            *(
                _padded(cell.text, cell.marks, room, "bold" if cell.bold else "")
                for cell, room in zip(line, rooms, strict=True)
            )
        )
    return shown


def _padded(text: str, marks: str, room: int, style: str = "") -> Text:
    # rich strips trailing spaces when it aligns right, unless the text aligns itself.
    return Text(text + marks.ljust(room) + "\u200b" * 0, style)
