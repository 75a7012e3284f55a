"""Finding installed fonts for the characters in users' labels."""

import logging
from contextlib import suppress
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

DEFAULT_FAMILY = "DejaVu Sans"
# Tried first, as parts of file names: sans-serif fonts of wide coverage on Linux, Windows and macOS.
PREFERRED = ("notosanscjk-regular", "sourcehansans", "msyh", "pingfang", "wqy", "notosans", "arial")

log = logging.getLogger(__name__)


def fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """The font files that the default font needs beside it, and the characters still missing."""
    missing = _lacking(font_manager.findfont(DEFAULT_FAMILY), characters)
    files = []
    # The system is searched afresh: matplotlib's own list misses fonts installed since it was made.
    for file in sorted(font_manager.findSystemFonts(), key=_preference) if missing else ():
        with suppress(RuntimeError, OSError):
            if (lacking := _lacking(file, missing)) != missing:
                font_manager.ttfFontProperty(FT2Font(file))  # refuses a font that cannot be scaled
                files.append(file)
                missing = lacking
        if not missing:
            break
    if missing:
        log.warning(
            f"No installed font has {''.join(sorted(missing)[:5])}, so figures show code points "
            "instead. Install one, such as Noto Sans CJK (`apt install fonts-noto-cjk`), then run "
            "`featbench report` on the results."
        )
    return files, missing


def load_families(files: list[str]) -> list[str]:
    """Make font files known to matplotlib, and return the list of families to draw with."""
    for file in set(files) - {font.fname for font in font_manager.fontManager.ttflist}:
        font_manager.fontManager.addfont(file)
    return [DEFAULT_FAMILY, *(FT2Font(file).family_name for file in files)]


def _lacking(file: str, characters: set[str]) -> set[str]:
    font = FT2Font(file)
    return {sign for sign in characters if not font.get_char_index(ord(sign))}


def _preference(file: str) -> tuple[int, bool, str]:
    name = Path(file).name.lower()
    rank = next((at for at, part in enumerate(PREFERRED) if part in name), len(PREFERRED))
    return rank, "regular" not in name, name
