"""`fdtn_between`: the phase differences of the local FDTN, for the frame between two others."""

from fdtn_tf.interpolators.fdtn_between.model import BetweenFDTN, alignment_loss

__all__ = ["BetweenFDTN", "alignment_loss"]
