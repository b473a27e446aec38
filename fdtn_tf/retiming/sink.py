"""The output of a retiming: frames at an even rate, beside the input's other tracks."""

import dataclasses
import math
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import av
from av.container import OutputContainer
from tqdm import tqdm

from fdtn_tf.media import colour
from fdtn_tf.media.encoding import Encoder
from fdtn_tf.media.filters import Filter, Filters
from fdtn_tf.media.footage import Playback
from fdtn_tf.media.layers import Frame
from fdtn_tf.media.orientation import Orientation
from fdtn_tf.retiming import tracks
from fdtn_tf.retiming.grid import Grid
from fdtn_tf.retiming.options import Options
from fdtn_tf.retiming.source import Shot, Source
from fdtn_tf.retiming.worker import Worker

_LOG_INTERVAL = 10  # Seconds between the lines of progress, where they do not go to a terminal.


@dataclasses.dataclass
class Counts:
    """What a retiming did. The first three add up to the frames that it wrote."""

    real: int = 0  # Frames of the input that passed through.
    filled: int = 0  # Frames that the model made.
    held: int = 0  # Real frames shown again: in a pause, before a cut, or at the end.
    repeats: int = 0  # Frozen frames of the input that counted as lost.
    damaged: int = 0  # Packets of the input that could not be decoded.
    late: int = 0  # Frames that came after their slot was filled.
    skipped: int = 0  # Slots left empty to keep up with a live source.


class Sink:
    """Writes to `container`, keeps `counts`, and shows its progress on stderr.

    Attributes:
        slot: The next one to be written.
        delay: Seconds by which the rest of the input is moved, since a live source has paused.
    """

    def __init__(
        self,
        container: OutputContainer,
        source: Source,
        options: Options,
        counts: Counts,
    ) -> None:
        self._container, self.counts, self.delay = container, counts, 0.0
        rate, first = options.fps or source.rate, source.first
        # Sound may begin before the picture. A live output begins with the first frame.
        start = source.container.start_time
        head_start = 0 if options.live or start is None else first.time - start / av.time_base
        self.slot = max(0, math.floor(head_start * rate))
        self.grid = Grid(first.time - float(self.slot / rate), rate, source.rate)

        self._orientation = Orientation.of_frame(first.frame)
        self._stored_size = height, width = first.frame.height, first.frame.width
        size = (width, height) if self._orientation.transposes else (height, width)
        playback, form = (
            Playback.of(source.stream, first.frame, rate),
            colour.subsampling(first.frame),
        )
        self._encoder = Encoder(
            container, size, playback, form, options.live, options.encoder_options
        )
        self._filters = Filters(self._plan)
        if first.frame.interlaced_frame:
            advice = "To deinterlace it, pipe it through ffmpeg -vf bwdif."
            print(
                f"The input is interlaced, and is taken as whole frames. {advice}", file=sys.stderr
            )
        self._tracks = self._add_tracks(source)
        container.start_encoding()
        self._progress = tqdm(
            total=round((source.container.duration or 0) / av.time_base * rate) or None,
            unit=" frames",
            mininterval=0.2 if sys.stderr.isatty() else _LOG_INTERVAL,
        )
        # The caller measures motion while one thread draws earlier frames and another encodes.
        self._drawer, self._writer = ThreadPoolExecutor(1), Worker()

    def conform(self, shot: Shot) -> Shot:
        """The shot in the output's form. Usually its frame has that already, and is untouched."""
        return shot._replace(frame=self._filters(shot.frame))

    def write(self, frame: Frame, kind: Literal["real", "held"]) -> None:
        """Writes a frame in the output's form to the next slot."""
        self._add(lambda: frame, kind)

    def fill(self, draw: Callable[[], Frame]) -> None:
        """Writes the frame that `draw` makes to the next slot. Another thread calls it."""
        self._add(self._drawer.submit(draw).result, "filled")

    def carry(self, packet: av.Packet) -> None:
        """Writes a packet of sound or subtitles, and ignores any other."""
        if packet.size and (track := self._tracks.get(packet.stream.index)):
            packets = track.packets(packet, self.delay - self.grid.origin)
            self._writer.submit(self._container.mux, packets)

    def skip_to(self, slot: int) -> None:
        """Leaves the slots before `slot` empty. The first time, it says so."""
        if slot > self.slot:
            if not self.counts.skipped:
                advice = "A lower --fps or a smaller picture would help."
                tqdm.write(f"Cannot keep up with the source: skipping frames. {advice}", sys.stderr)
            self.counts.skipped += slot - self.slot
            self.slot = slot

    def finish(self) -> None:
        """Writes what the encoders still hold."""
        self._writer.wait()
        self._encoder.finish()
        for track in self._tracks.values():
            self._container.mux(track.last_packets())

    def close(self) -> None:
        """Lets go of the container, finished or not."""
        self._writer.close()
        self._drawer.shutdown(cancel_futures=True)
        self._progress.close()

    def _add(self, get_frame: Callable[[], Frame], kind: str) -> None:
        def encode(slot: int) -> None:
            frame = get_frame()
            assert isinstance(frame, av.VideoFrame)
            self._encoder.write(frame, slot)

        self._writer.submit(encode, self.slot)
        self.slot += 1
        setattr(self.counts, kind, getattr(self.counts, kind) + 1)
        self._progress.update()

    def _plan(self, frame: av.VideoFrame) -> list[Filter]:
        chain = []
        if (frame.height, frame.width) != self._stored_size:  # It gets bars if its shape differs.
            height, width = self._stored_size
            chain.append(("pad", f"aspect={width}/{height}:x=-1:y=-1"))
        return [*chain, *self._orientation.filters(), *self._encoder.conform(frame)]

    def _add_tracks(self, source: Source) -> dict[int, tracks.Track]:
        original, output = source.container, self._container
        carried = (each for each in original.streams if each.type in ("audio", "subtitle"))
        added = {each.index: tracks.add_track(output, each) for each in carried}
        if output.format.name == "matroska":
            for fonts in original.streams.attachments:
                output.add_stream_from_template(fonts)
        output.metadata.update({k: v for k, v in original.metadata.items() if k == "title"})
        output.set_chapters(original.chapters())
        return {index: track for index, track in added.items() if track}
