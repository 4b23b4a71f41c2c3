"""PyTorch's pooling: its functions on any array, and `enable()` for an unchanged model.

Only `enable` imports PyTorch.
"""

from ._functional import Operators
from ._switch import calls, disable, enable, is_enabled

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "calls",
    "disable",
    "enable",
    "is_enabled",
    "lp_pool1d",
    "lp_pool2d",
    "lp_pool3d",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
]

max_pool1d = Operators(1).max_pool
max_pool2d = Operators(2).max_pool
max_pool3d = Operators(3).max_pool
avg_pool1d = Operators(1).avg_pool
avg_pool2d = Operators(2).avg_pool
avg_pool3d = Operators(3).avg_pool
lp_pool1d = Operators(1).lp_pool
lp_pool2d = Operators(2).lp_pool
lp_pool3d = Operators(3).lp_pool
adaptive_max_pool1d = Operators(1).adaptive_max_pool
adaptive_max_pool2d = Operators(2).adaptive_max_pool
adaptive_max_pool3d = Operators(3).adaptive_max_pool
adaptive_avg_pool1d = Operators(1).adaptive_avg_pool
adaptive_avg_pool2d = Operators(2).adaptive_avg_pool
adaptive_avg_pool3d = Operators(3).adaptive_avg_pool
