"""Finds the overlays on a window, and its frame: what is still although the content moves."""

from typing import Generic, NamedTuple

from fdtn_tf.drawing.canvas import WHITE, Canvas, Image
from fdtn_tf.drawing.steady import cells
from fdtn_tf.drawing.steady.history import Past, stillness
from fdtn_tf.drawing.steady.trace import Trace

_SHARP = 64  # The contrast of an overlay's edge.
_FLICKER_SHARE = 0.1  # Of those edges' pixels, the ones that change if the footage is compressed.
_PROOF_SHARE = 1 / 16  # Of a cell's pixels, those that must defy the motion to prove an overlay.
_EDGE_REACH = 3  # Pixels around each of them in which a still, sharp edge counts as proof too.
_PINHOLE_SHARE = 1 / 8  # Of the pixels around a hole in an overlay, those that must be proof.
_DOUBLINGS = 3  # The motion is followed for 1 + 2 + 4 frames.


class Still(NamedTuple, Generic[Image]):
    """Masks of the pixels that stayed the same in all frames."""

    nearly: Image  # But for noise and flicker.
    surely: Image  # The same, or with no tolerance if the footage is clean.
    sharp: Image  # Those of `nearly` that are on a sharp edge.
    clean: Image  # The flag that the footage has no noise and no flicker.


def find_still(
    canvas: Canvas[Image], past: Past[Image], trace: Trace[Image], strange: Image
) -> Still[Image]:
    """The still pixels. The motion fails at those in the mask `strange`."""
    levels = canvas.levels
    nearly = levels.minus(stillness(canvas, past), trace.hits)
    sharp = levels.lower(nearly, levels.above(past.contrast, _SHARP))
    # A codec can copy a pan exactly and still make the subtitles flicker.
    edges, unchanged = levels.lower(sharp, strange), levels.equals(past.unrest, 0)
    flickering = levels.share(levels.minus(edges, unchanged))
    flickers = canvas.tables.greater(flickering, _FLICKER_SHARE * levels.share(edges))
    clean = trace.exact * (1 - flickers)
    return Still(nearly, canvas.when(clean, lambda: unchanged, nearly), sharp, clean)


def find_held(canvas: Canvas[Image], trace: Trace[Image], still: Still[Image]) -> Image:
    """The mask of the still pixels that the motion fails at, and of the flat parts between them."""
    levels = canvas.levels
    defiant = levels.lower(still.surely, levels.higher(trace.misses, trace.older_misses))

    def held() -> Image:
        slightly = levels.higher(trace.fine_misses, trace.older_fine_misses)
        edges = levels.lower(still.sharp, levels.grow(defiant, _EDGE_REACH))
        proof = canvas.when(still.clean, lambda: slightly, levels.higher(defiant, edges))
        proof = levels.lower(still.surely, proof)
        # The white of a page is still too, but following the motion leads from there to where
        # text has passed. From inside a flat logo, it leads only to the logo's edges.
        links = _links(canvas, trace)
        far_edge = levels.lower(still.surely, levels.slide(trace.misses, -trace.step))
        anchored = _joined(canvas, levels.higher(proof, far_edge), links)
        carried = _joined(canvas, levels.equals(still.surely, 0), links)
        mask = levels.higher(proof, levels.minus(anchored, carried))
        # Here and there, an overlay matches what flows towards it by chance.
        holes = levels.erode(levels.grow(mask, 1), 1)
        holes = levels.lower(holes, levels.above(levels.average(proof, 2), _PINHOLE_SHARE * WHITE))
        return levels.higher(mask, levels.lower(holes, levels.minus(still.nearly, still.sharp)))

    proven = canvas.tables.greater(levels.share(cells.crowded(canvas, defiant, _PROOF_SHARE)), 0)
    return canvas.when(proven, held, levels.blank(defiant))


def _links(canvas: Canvas[Image], trace: Trace[Image]) -> list[tuple[Image, Image]]:
    """The shifts of 1, 2 and 4 frames, each with the mask of what it reaches with no miss."""
    levels = canvas.levels
    links = [(trace.step, levels.equals(trace.fine_misses, 0))]
    for _ in range(_DOUBLINGS - 1):
        step, unbroken = links[-1]
        links.append((2 * step, levels.lower(unbroken, levels.slide(unbroken, step))))
    return links


def _joined(canvas: Canvas[Image], mask: Image, links: list[tuple[Image, Image]]) -> Image:
    """The `mask`, spread forward and back along the `links`."""
    levels = canvas.levels
    for step, unbroken in links:
        ahead = levels.lower(levels.slide(mask, step), unbroken)
        behind = levels.slide(levels.lower(mask, unbroken), -step)
        mask = levels.higher(mask, levels.higher(ahead, behind))
    return mask
