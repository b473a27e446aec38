"""The FDTN for real video, which knows one motion per window."""

from fdtn_tf.models.local_fdtn.model import LocalFDTN

__all__ = ["LocalFDTN"]
