"""Fitting text to a figure. A Chinese character is two cells wide."""

from rich.cells import cell_len, chop_cells, set_cell_size

CELLS_PER_INCH = 13
LINE_HEIGHT = 0.16


def shortened(text: str, length: int) -> str:
    """Cut from the middle, as names often differ only at the end."""
    if cell_len(text) <= length:
        return text
    ending = set_cell_size(text[::-1], length // 2)[::-1]
    return f"{set_cell_size(text, (length - 1) // 2)}…{ending}"


def wrapped(text: str, length: int) -> list[str]:
    lines: list[str] = []
    for word in (piece for whole in text.split() for piece in chop_cells(whole, length)):
        if lines and cell_len(lines[-1]) + cell_len(word) < length:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
