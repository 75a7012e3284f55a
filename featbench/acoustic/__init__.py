"""The 447 acoustic features of Xie, Wang and Gao (2024), a file per musical element."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
