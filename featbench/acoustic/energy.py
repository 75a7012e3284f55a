"""Energy: how loud the music is, and how often it is quieter than usual."""

import numpy as np

from featbench.acoustic.frames import SHORT, weighted_energy
from featbench.acoustic.statistics import windows

LEVEL_FRAME, LEVEL_HOP = 2205, 1102
LEVELS_PER_WINDOW = 200
REFERENCE_INTENSITY = 1e-6

_INTENSITY_WEIGHTS = np.hamming(SHORT.length) / np.hamming(SHORT.length).sum()


def rms(span: np.ndarray, length: int, hop: int) -> np.ndarray:
    return np.sqrt(weighted_energy(span, np.full(length, 1 / length), hop))


def levels(span: np.ndarray) -> dict[str, np.ndarray]:
    """rms, intensity and loudness of each short frame."""
    intensity = weighted_energy(span, _INTENSITY_WEIGHTS, SHORT.hop)
    return {
        "rms": rms(span, SHORT.length, SHORT.hop),
        "intensity": intensity,
        "loudness": (intensity / REFERENCE_INTENSITY) ** 0.3,
    }


def low_energy(level: np.ndarray) -> np.ndarray:
    """In each window of an RMS curve, the share of values below the window's mean."""
    stretches = windows(level, LEVELS_PER_WINDOW)
    # The margin keeps rounding from splitting a steady level in two.
    return (stretches < (1 - 1e-6) * stretches.mean(axis=1, keepdims=True)).mean(axis=1)
