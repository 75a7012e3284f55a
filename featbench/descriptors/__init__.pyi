from .hog import HOG as HOG
from .lbp import LBP as LBP
from .pixels import Pixels as Pixels
