"""Puts what is known into the frame that the network drew."""

import functools
from collections.abc import Mapping

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells
from fdtn_tf.drawing.steady.findings import Findings
from fdtn_tf.drawing.steady.layers import STILL, Layers


def draw(
    canvas: Canvas[Image],
    history: Mapping[str, Image],
    findings: Findings[Image],
    image: Image,
    flow: Image,
    time: Image | float,
) -> Image:
    """The `image` with its exact parts put in. It may overwrite `image`.

    `image` is the newest frame warped by `flow`, to show the moment `time` frame times later.
    """
    tables, layers = canvas.tables, findings.layers
    has_overlays = tables.greater(canvas.levels.share(findings.overlays), 0)
    kept = canvas.when(
        has_overlays, lambda: _overlays(canvas, history, findings, image, flow), image
    )
    if layers is None:
        return kept
    has_layers = tables.greater(layers.number, 0)
    return canvas.when(has_layers, lambda: _layers(canvas, history, layers, kept, time), kept)


def _overlays(
    canvas: Canvas[Image],
    history: Mapping[str, Image],
    findings: Findings[Image],
    image: Image,
    flow: Image,
) -> Image:
    """Puts the overlays back in place, and covers the ghosts that the flow made of them."""
    levels, overlays = canvas.levels, findings.overlays
    # A warp also reads the neighbours of its source.
    hidden = levels.grow(overlays, 1)
    near = levels.grow(levels.above(cells.shrink(canvas, hidden), 0), 1)
    near = levels.above(canvas.warp(canvas.floats(near), flow), 0)
    near = levels.minus(cells.enlarge(canvas, near, hidden), overlays)
    if findings.layers is not None:
        near = levels.minus(near, levels.above(findings.layers.windows, 0))
    image = canvas.paste(image, history["frame0"], overlays)

    def without_ghosts() -> Image:
        return _cover_ghosts(canvas, history, findings.motion, image, flow, hidden, near)

    return canvas.when(canvas.tables.greater(levels.share(near), 0), without_ghosts, image)


def _cover_ghosts(
    canvas: Canvas[Image],
    history: Mapping[str, Image],
    motion: Image,
    image: Image,
    flow: Image,
    hidden: Image,
    near: Image,
) -> Image:
    """Where `flow` reads a `hidden` pixel, which is within `near`, reads the frame before."""
    levels = canvas.levels
    ghosts = levels.above(canvas.paste_warped(levels.blank(near), hidden, flow, near), 0)
    further = flow + history["age1"] * canvas.resize(motion, canvas.size(flow))
    never_seen = levels.above(canvas.paste_warped(levels.blank(near), hidden, further, ghosts), 0)
    image = canvas.paste_warped(image, history["frame1"], further, levels.minus(ghosts, never_seen))
    return canvas.paste(image, history["frame0"], never_seen)


def _layers(
    canvas: Canvas[Image],
    history: Mapping[str, Image],
    layers: Layers[Image],
    image: Image,
    time: Image | float,
) -> Image:
    """Draws the windows, and then the objects in front of them."""
    levels, tables = canvas.levels, canvas.tables

    def next_window(label: Image, state: tuple[Image, Image]) -> tuple[tuple[Image, Image], Image]:
        mask = levels.equals(layers.windows, label)

        def drawn() -> tuple[Image, Image]:
            velocity = tables.look_up(layers.velocities, label)
            image, left = _window(canvas, history, layers, state[0], mask, velocity, time)
            return image, levels.higher(state[1], left)

        present = tables.greater(levels.share(mask), 0)
        return canvas.when(present, drawn, state), tables.greater(STILL + layers.number, label)

    image, never_seen = canvas.repeat(next_window, (image, levels.blank(layers.windows)))
    image = canvas.paste(image, history["frame0"], never_seen)

    def next_object(turn: Image, image: Image) -> tuple[Image, Image]:
        mask = levels.equals(layers.objects, STILL + turn)

        def drawn() -> Image:
            shift = tables.look_up(layers.velocities, STILL + turn) * time
            # Where an object uncovers what no frame shows, what lay behind it follows it.
            trail = levels.lower(levels.grow(mask, 1), never_seen)
            place = levels.higher(levels.slide(mask, shift), trail)
            return canvas.paste_shifted(image, history["frame0"], shift, place)

        present = tables.greater(levels.share(mask), 0)
        return canvas.when(present, drawn, image), tables.greater(layers.number, turn)

    return canvas.repeat(next_object, image)


def _window(
    canvas: Canvas[Image],
    history: Mapping[str, Image],
    layers: Layers[Image],
    image: Image,
    mask: Image,
    velocity: Image,
    time: Image | float,
) -> tuple[Image, Image]:
    """Fills each pixel of `mask` from the newest frame in which its content was in view.

    Also returns the mask of the pixels whose content no frame shows.
    """
    levels = canvas.levels

    def fill(at: int, image: Image, left: Image) -> tuple[Image, Image]:
        shift = velocity * (history[f"age{at}"] + time)
        in_view = levels.equals(levels.shift(levels.minus(mask, layers.covered[at]), shift), WHITE)
        image = canvas.paste_shifted(
            image, history[f"frame{at}"], shift, levels.lower(left, in_view)
        )
        return image, levels.minus(left, in_view)

    state = image, mask
    for at in range(len(layers.covered)):
        unfinished = canvas.tables.greater(levels.share(state[1]), 0)
        state = canvas.when(unfinished, functools.partial(fill, at, *state), state)
    return state
