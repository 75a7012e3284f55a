"""Short fingerprints of data, settings and code."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from xxhash import xxh3_128

PACKAGE = Path(__file__).parents[1]
NUMERIC_LIBRARIES = (
    *("numpy", "scipy", "scikit-learn", "numba", "PyWavelets", "scikit-image"),
    *("pillow", "librosa", "soundfile", "soxr"),
)


def digest(*parts: object) -> str:
    """Fingerprint arrays, bytes, and plain values whose `repr` holds all of their content."""
    hasher = xxh3_128()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).data)
        else:
            content = part if isinstance(part, bytes) else ascii(part).encode()
            hasher.update(b"%d:%b" % (len(content), content))
    return hasher.hexdigest()


def file_digest(path: Path) -> str:
    hasher = xxh3_128()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            hasher.update(chunk)
    return hasher.hexdigest()


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("featbench", *NUMERIC_LIBRARIES)}


@cache
def code_digest(*patterns: str) -> str:
    """Fingerprint the source files that match, such as `acoustic/*.py`, and the libraries."""
    files = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    return digest(library_versions(), *(path.read_bytes() for path in files))
