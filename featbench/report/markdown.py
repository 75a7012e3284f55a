"""Tables as Markdown that also lines up as plain text."""

import re

from rich.cells import cell_len

from featbench.report import captions
from featbench.report.results import Results
from featbench.report.scoring import scoreboards
from featbench.report.tables import Column, Table, annotated, introduction, pivot_tables, row_table
from featbench.report.text import one_line

# An underscore inside a word, as in gs_svm, is never emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)


def summary_markdown(results: Results) -> str:
    title = results.title or results.name
    blocks = [f"# {escape(title)}"]
    for board in scoreboards(results):
        if len(results.experiments) > 1:
            blocks.append(f"## {escape(captions.title_of(board.experiment))}")
        blocks.append(escape(introduction(board)))
        blocks += map(table_markdown, annotated(board, [*pivot_tables(board), row_table(board)]))
    if notes := captions.data_notes(results.datasets):
        blocks += ["## Notes on the data", _bullets(notes)]
    return "\n\n".join(blocks) + "\n"


def tables_markdown(title: str, tables: list[Table]) -> str:
    return "\n\n".join([f"# {escape(title)}", *map(table_markdown, tables)]) + "\n"


def table_markdown(table: Table) -> str:
    lines = zip(*map(_aligned, table.columns), strict=True)
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [f"**{escape(table.caption)}**", grid, _bullets(table.notes)]))


def _bullets(notes: list[str]) -> str:
    return "\n".join(f"- {escape(note)}" for note in notes)


def _aligned(column: Column) -> list[str]:
    """The heading, the rule and the cells, all of one width."""
    tails = [
        "**" * cell.bold + escape(cell.marks) if cell.marks or cell.bold else ""
        for cell in column.cells
    ]
    room = max(map(len, tails), default=0)
    texts = [escape(column.heading)] + [
        "**" * cell.bold
        + (cell.text if cell.text.isdecimal() else escape(cell.text))
        + tail.ljust(room)
        for cell, tail in zip(column.cells, tails, strict=True)
    ]
    lengths = list(map(cell_len, texts))
    width = max(3, *lengths)
    gaps = [" " * (width - length) for length in lengths]
    padded = [
        gap + text if column.numeric else text + gap for gap, text in zip(gaps, texts, strict=True)
    ]
    rule = "-" * (width - 1)
    return [padded[0], f"{rule}:" if column.numeric else f":{rule}", *padded[1:]]
