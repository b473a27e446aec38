"""The FDTN of the paper, which knows one motion per frame."""

from fdtn_tf.models.fdtn.model import FDTN, ConvFDTN, DenseFDTN

__all__ = ["FDTN", "ConvFDTN", "DenseFDTN"]
