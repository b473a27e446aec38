"""The FDTN for several rigid objects, each with a motion of its own."""

from fdtn_tf.models.object_fdtn.model import ObjectFDTN

__all__ = ["ObjectFDTN"]
