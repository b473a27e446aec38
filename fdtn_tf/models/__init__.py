"""Frame predictors as Keras models."""

from fdtn_tf.models.base import FramePredictor
from fdtn_tf.models.conv_pgp import ConvPGP
from fdtn_tf.models.dual_motion_gan import DualMotionGAN
from fdtn_tf.models.fdtn import ConvFDTN, DenseFDTN
from fdtn_tf.models.frame_by_frame import FrameByFrame
from fdtn_tf.models.local_fdtn import LocalFDTN
from fdtn_tf.models.object_fdtn import ObjectFDTN
from fdtn_tf.models.vln import VideoLadderNetwork

__all__ = [
    "ConvFDTN",
    "ConvPGP",
    "DenseFDTN",
    "DualMotionGAN",
    "FrameByFrame",
    "FramePredictor",
    "LocalFDTN",
    "ObjectFDTN",
    "VideoLadderNetwork",
]
