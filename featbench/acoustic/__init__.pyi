from .columns import SAMPLE_RATE, SHORT_CLIP_S
from .estimator import Acoustic447

__all__ = ["SAMPLE_RATE", "SHORT_CLIP_S", "Acoustic447"]
