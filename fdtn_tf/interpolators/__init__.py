"""Frame interpolators as Keras models, and the frozen form that the EIC loss takes."""

from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.interpolators.dvf import DeepVoxelFlow
from fdtn_tf.interpolators.fdtn_between import BetweenFDTN
from fdtn_tf.interpolators.frozen import load_interpolator
from fdtn_tf.interpolators.sepconv import SepConv
from fdtn_tf.interpolators.super_slomo import SuperSloMo

__all__ = [
    "BetweenFDTN",
    "DeepVoxelFlow",
    "Interpolator",
    "SepConv",
    "SuperSloMo",
    "load_interpolator",
]
