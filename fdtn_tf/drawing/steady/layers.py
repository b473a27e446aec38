"""Finds the parts of the picture that each move at one velocity, from the clearest on."""

from typing import Generic, NamedTuple

import numpy as np

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells, objects, windows
from fdtn_tf.drawing.steady.history import NOISE, Past, stillness
from fdtn_tf.drawing.steady.search import Candidate, find_velocity
from fdtn_tf.drawing.steady.trace import follow

MOST = 6  # Moving layers.
STILL = 1  # The label of what stays in place. 0 is for the unknown, and moving layers follow.
_LABELS = np.arange(STILL + MOST + 1, dtype=np.float32)[:, None, None]
_FEWEST = 1e-5  # The share of unexplained pixels that is worth a search.
# Cells in which unexplained pixels have these shares belong to the network, with those around them.
_BUSY_SHARE, _BUSY_REACH = 1 / 8, 3  # In place of stillness.
_GAP = 8  # Pixels by which such windows grow into what is left.
_SOLID_SHARE, _SOLID_REACH = 1 / 2, 2  # In place of windows, if they fill most of the frame.


class Layers(NamedTuple, Generic[Image]):
    """Labels of the newest frame's pixels, and what they stand for."""

    number: Image  # Of moving layers.
    velocities: Image  # `[labels, 1, 2]`, in pixels per frame time.
    windows: Image
    objects: Image
    covered: tuple[Image, ...]  # For each frame of the history, the mask of the objects.
    old: Image  # The mask of the changes that no layer explains, in the frame before.
    new: Image  # The same in the newest frame.


def find_layers(canvas: Canvas[Image], past: Past[Image], motion: Image) -> Layers[Image]:
    """The layers that explain the last frames better than the network's `motion` does."""
    levels, tables = canvas.levels, canvas.tables

    def step(turn: Image, layers: Layers[Image]) -> tuple[Layers[Image], Image]:
        def search() -> Layers[Image]:
            best = find_velocity(canvas, past, layers.old, layers.new, motion)
            return canvas.when(best.found, lambda: _with_layer(canvas, past, layers, best), layers)

        more = canvas.when(tables.greater(levels.share(layers.new), _FEWEST), search, layers)
        return more, (more.number - layers.number) * tables.greater(MOST - turn, 0)

    blank, changed = levels.blank(past.change), levels.above(past.change, NOISE)
    zero, at_rest = (
        tables.constant(0, blank),
        tables.constant(np.zeros((len(_LABELS), 1, 2)), blank),
    )
    none = Layers(zero, at_rest, blank, blank, (blank,) * len(past.ages), changed, changed)
    found = canvas.repeat(step, none)
    return canvas.when(tables.greater(found.number, 0), lambda: _settle(canvas, past, found), found)


def _with_layer(
    canvas: Canvas[Image], past: Past[Image], layers: Layers[Image], candidate: Candidate[Image]
) -> Layers[Image]:
    """Adds a layer in front of the others."""
    levels, tables = canvas.levels, canvas.tables
    label, velocity = STILL + layers.number + 1, candidate.velocity
    taken = levels.above(layers.windows, 0)
    explained = levels.minus(levels.higher(taken, levels.above(past.change, NOISE)), layers.new)
    trace = follow(canvas, past, candidate, explained)

    def with_window() -> Layers[Image]:
        mask = windows.outline(canvas, past, trace, taken)
        # What came into view or left it, at the border or an overlay, is not worth another search.
        core, around = levels.erode(mask, 2), levels.grow(mask, _GAP)
        fixed = levels.lower(levels.equals(past.unrest, 0), levels.minus(around, mask))
        fixed = levels.grow(fixed, 1)

        def crossed(step: Image) -> Image:
            return levels.higher(
                levels.minus(mask, levels.slide(core, step)), levels.slide(fixed, step)
            )

        return layers._replace(
            windows=levels.higher(layers.windows, levels.scale(mask, label / WHITE)),
            old=levels.minus(layers.old, crossed(-trace.step)),
            new=levels.minus(layers.new, crossed(trace.step)),
        )

    def with_object() -> Layers[Image]:
        mask = objects.outline(canvas, past, trace, explained)
        wider = levels.grow(mask, 1)
        covered = tuple(
            levels.higher(others, levels.slide(wider, -velocity * age))
            for others, age in zip(layers.covered, past.ages, strict=True)
        )
        # Nor is what the object covered or uncovered.
        return layers._replace(
            objects=levels.higher(layers.objects, levels.scale(mask, label / WHITE)),
            covered=covered,
            old=levels.minus(layers.old, covered[0]),
            new=levels.minus(layers.new, covered[1]),
        )

    is_object = objects.is_object(canvas, past, trace, layers.old)
    more = canvas.when(is_object, with_object, canvas.when(1 - is_object, with_window, layers))
    other_rows = tables.greater(tables.absolute(label - _LABELS), 0)
    return more._replace(
        number=layers.number + 1,
        velocities=layers.velocities + (1 - other_rows) * velocity,
        old=levels.lower(more.old, levels.slide(trace.misses, -trace.step)),
        new=levels.lower(more.new, trace.misses),
    )


def _settle(canvas: Canvas[Image], past: Past[Image], layers: Layers[Image]) -> Layers[Image]:
    """Labels the rest as still, but leaves room around whatever moves in no steady way."""
    levels, tables = canvas.levels, canvas.tables
    moving = levels.above(layers.windows, 0)

    def settled() -> Image:
        still = stillness(canvas, past)
        known = levels.higher(levels.higher(*layers.covered[:2]), levels.higher(moving, still))
        loose = cells.shrink(canvas, levels.minus(levels.above(past.change, NOISE), known))
        busy = levels.grow(levels.above(loose, _BUSY_SHARE * WHITE), _BUSY_REACH)
        calm = cells.enlarge(canvas, levels.equals(busy, 0), moving)
        labels = levels.higher(layers.windows, levels.scale(calm, STILL / WHITE))

        def amid_windows() -> Image:
            """What is still is an overlay. What is solid and moves is in front, like a walker."""
            solid = levels.erode(levels.above(loose, _SOLID_SHARE * WHITE), 1)
            room = cells.enlarge(canvas, levels.grow(solid, 1 + _SOLID_REACH), moving)
            grown = levels.minus(levels.grow(layers.windows, _GAP), levels.higher(moving, still))
            filled = levels.higher(labels, levels.scale(still, STILL / WHITE))
            return levels.minus(levels.higher(filled, grown), room)

        return canvas.when(tables.greater(levels.share(moving), 1 / 2), amid_windows, labels)

    has_rest = tables.greater(levels.share(levels.equals(moving, 0)), 0)
    return layers._replace(windows=canvas.when(has_rest, settled, layers.windows))
