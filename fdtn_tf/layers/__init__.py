"""Keras layers. They serialise, and work in any Keras model on the TensorFlow backend."""

from fdtn_tf.layers.location_conv import LocationConv2D
from fdtn_tf.layers.phase import (
    FourierTransform,
    InverseFourierTransform,
    MirrorTransformations,
    PhaseAddition,
    PhaseCorrelation,
    PhaseDifference,
)

__all__ = [
    "FourierTransform",
    "InverseFourierTransform",
    "LocationConv2D",
    "MirrorTransformations",
    "PhaseAddition",
    "PhaseCorrelation",
    "PhaseDifference",
]
