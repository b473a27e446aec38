"""Draws a frame of a `Passage`: both frames are moved to its time, and blended."""

from typing import Generic, NamedTuple

from fdtn_tf.drawing import sharp
from fdtn_tf.drawing.between.passes import Passage
from fdtn_tf.drawing.canvas import Canvas, Image

_LEAST_WEIGHT = 1e-3  # Where both frames are read beyond their edges, they still share the pixel.


class Maps(NamedTuple, Generic[Image]):
    """For each of the two frames, the flow that brings it to one time, and its weight there."""

    flows: tuple[Image, Image]
    weights: tuple[Image, Image]


def maps_at(canvas: Canvas[Image], passage: Passage[Image], at: float) -> Maps[Image]:
    """The maps for the frame `at` a share of the way, from 0 to 1."""
    flow, trust = passage.flow, passage.trust
    if at != 0.5:
        for _ in range(2):  # What passes through a point now is found where it is in the middle.
            flow = canvas.warp(passage.flow, (at - 0.5) * flow)
        trust = canvas.warp(trust, (at - 0.5) * flow)
    forward, backward = at * flow, (at - 1) * flow
    early = (1 - at) * (1 - trust) * (canvas.inside(forward) + _LEAST_WEIGHT)
    late = at * trust * (canvas.inside(backward) + _LEAST_WEIGHT)
    return Maps((forward, backward), (early, late))


class Source(NamedTuple, Generic[Image]):
    """An image of any size, ready to be drawn from."""

    image: Image
    fine_luma: Image


def source(canvas: Canvas[Image], image: Image) -> Source[Image]:
    """What `draw` needs of a real image. It serves all frames on both sides of it."""
    return Source(image, sharp.fine_luma(canvas, image))


def draw(
    canvas: Canvas[Image], maps: Maps[Image], before: Source[Image], after: Source[Image]
) -> Image:
    """The image between two others."""
    early, late = (
        canvas.warp_with_luma(*real, flow)
        for real, flow in zip((before, after), maps.flows, strict=True)
    )
    early_weight, late_weight = maps.weights
    return canvas.blend(early, late, late_weight / (early_weight + late_weight))
