"""FFmpeg's filters, applied to one frame at a time."""

from collections.abc import Callable

import av

Filter = tuple[str, str]  # A name and its arguments, as in `-vf name=arguments`.


class Filters:
    """Runs the chain that `plan` gives for a frame, and plans anew when the frames' form changes.

    Each filter must give one frame for one frame. Use it from one thread.
    """

    def __init__(self, plan: Callable[[av.VideoFrame], list[Filter]]) -> None:
        self._plan = plan
        self._form = ""
        self._graph: av.filter.Graph | None = None

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        """The filtered frame, which is `frame` itself if the chain is empty."""
        form = (
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
            f":colorspace={frame.colorspace}:range={frame.color_range}"
        )
        if form != self._form:
            chain = self._plan(frame)
            self._form, self._graph = form, _link(form, chain) if chain else None
        if self._graph is None:
            return frame
        self._graph.vpush(frame)
        return self._graph.vpull()


def _link(form: str, chain: list[Filter]) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = "buffer", f"{form}:time_base=1/1:pixel_aspect=1/1"
    nodes = [graph.add(name, arguments or None) for name, arguments in (source, *chain)]
    graph.link_nodes(*nodes, graph.add("buffersink")).configure()
    return graph
