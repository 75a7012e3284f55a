from .elimination import RecursiveElimination as RecursiveElimination
from .filters import CorrelationFilter as CorrelationFilter
from .filters import GainRatio as GainRatio
from .filters import ReliefF as ReliefF
