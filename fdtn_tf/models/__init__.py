"""Frame predictors as Keras models."""

from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.fdtn import ConvFDTN, DenseFDTN
from fdtn_tf.models.local_fdtn import LocalFDTN

__all__ = ["ConvFDTN", "DenseFDTN", "FramePredictor", "LocalFDTN"]
