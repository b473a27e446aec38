"""The smooth frame: warps of the newest frame, blended and blurred by the network's maps.

It is drawn at the working size, and a larger frame then gets its fine detail from a single warp.
"""

from collections.abc import Mapping

from fdtn_tf.drawing.canvas import Canvas, Image
from fdtn_tf.drawing.view import Frame

BLENDS = ("second", "unmoved", "soft", "blurred", "smeared")


def render(canvas: Canvas[Image], maps: Mapping[str, Image], last: Frame[Image]) -> Image:
    """The frame that `maps` describe.

    `flows` has a first and a second guess, `blends` has the weights of `BLENDS`, and `detail` has
    the flow and the weight of the fine detail.
    """
    first, second = maps["flows"][..., :2], maps["flows"][..., 2:]
    weight = {name: maps["blends"][..., at : at + 1] for at, name in enumerate(BLENDS)}
    image = canvas.warp(last.working, first)
    image = canvas.blend(image, canvas.warp(last.working, second), weight["second"])
    image = canvas.blend(image, last.working, weight["unmoved"])

    size = canvas.size(image)
    half = (size[0] + 1) // 2, (size[1] + 1) // 2
    blurred = canvas.blur(canvas.resize(image, half), 3)
    smeared = canvas.blur(canvas.resize(blurred, ((half[0] + 1) // 2, (half[1] + 1) // 2)), 5)
    blurred = canvas.blend(blurred, canvas.resize(smeared, half), weight["smeared"])
    image = canvas.blend(image, canvas.blur(image, 3), weight["soft"])
    image = canvas.blend(image, canvas.resize(blurred, size), weight["blurred"])

    def with_detail() -> Image:
        flow, amount = maps["detail"][..., :2], maps["detail"][..., 2:]
        rest = canvas.add_product(image, canvas.warp(last.working, flow), -amount)
        rest = canvas.resize(rest, canvas.size(last.full))
        return canvas.add_product(rest, canvas.warp(last.full, flow), amount)

    return canvas.choose(canvas.size(last.full)[0] > size[0], with_detail, lambda: image)
