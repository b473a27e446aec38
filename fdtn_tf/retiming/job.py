"""One whole retiming, from the names of its input and output to the count of what it did."""

import contextlib
import dataclasses
import sys
import threading
from collections.abc import Iterator

import av
from av.container import OutputContainer

from fdtn_tf import files
from fdtn_tf.errors import FdtnError, mismatch
from fdtn_tf.media.encoding import CONTAINERS
from fdtn_tf.retiming import recorded
from fdtn_tf.retiming.live import Live
from fdtn_tf.retiming.options import PIPE, Options
from fdtn_tf.retiming.sink import Counts, Sink
from fdtn_tf.retiming.source import Source
from fdtn_tf.runtime.predictor import Predictor

# By default a muxer holds packets for seconds, to sort them and to write them in bunches.
_AT_ONCE = {"flush_packets": "1", "max_interleave_delta": "1", "cluster_time_limit": "0"}


def check_output(output: str, source: str, options: Options) -> None:
    """Refuses an `output` that `retime` should not write, before any work is done."""
    if output == PIPE:
        if sys.stdout.isatty():
            raise FdtnError("--output=- would write video to the terminal. Pipe it to a player.")
        return
    if "://" in output:
        raise FdtnError("The output is a file or `-`. To send it on, pipe `-` to ffmpeg -c copy.")
    if options.output_format:
        raise FdtnError("--output_format is for --output=-. A file's suffix names its format.")
    path = files.user_path(output)
    if path.suffix.lower() not in CONTAINERS or (path.exists() and not path.is_file()):
        raise mismatch("Output", f"`-` or a file ending in {', '.join(CONTAINERS)}", output)
    files.check_apart(path, files.user_path(source))
    files.check_free(path, options.overwrite)


def retime(
    predictor: Predictor, name: str, output: str, options: Options, stop: threading.Event
) -> dict[str, object]:
    """Writes the input `name` to `output` at an even rate, and shows its progress on stderr.

    Args:
        predictor: What makes the frames.
        name: A file, `-` for standard input, or a URL or device that FFmpeg opens.
        output: A file or `-`, which has passed `check_output`.
        options: What to do.
        stop: Setting it ends the input early. The output is then complete up to there.

    Returns:
        The output, its rate and its number of frames, and the fields of `sink.Counts`.

    Raises:
        FdtnError: The input cannot be read or the output cannot be written. A file then appears
            only if it is a live recording, and holds what came before the error.
    """
    counts = Counts()
    with contextlib.closing(Source(name, options, stop)) as source:
        try:
            _write(predictor, source, output, options, counts)
        except BrokenPipeError as error:
            if not options.live:  # A live player may be closed at any time.
                raise FdtnError("The program that reads the output has closed it.") from error
        except av.FFmpegError as error:
            raise FdtnError(f"--output={output} cannot be written: {error.strerror}.") from error
    counts.damaged = source.damaged
    frames, fps = counts.real + counts.filled + counts.held, float(options.fps or source.rate)
    return {"output": output, "fps": round(fps, 3), "frames": frames, **dataclasses.asdict(counts)}


def _write(
    predictor: Predictor, source: Source, output: str, options: Options, counts: Counts
) -> None:
    failure = None
    with _opened(output, source, options) as container:
        sink = Sink(container, source, options, counts)
        with contextlib.closing(sink):
            source.carry_to(sink.carry)
            try:
                if options.live:
                    Live(predictor, source, sink, options).run()
                else:
                    recorded.retime(predictor, source, sink, options.replace_repeats)
            except (FdtnError, KeyboardInterrupt) as error:
                if not (options.live and counts.real + counts.filled):
                    raise
                failure = error  # A recording cannot be made again, so it is finished first.
            sink.finish()
    if failure:
        print(f"What came so far was written to {output}.", file=sys.stderr)
        raise failure


@contextlib.contextmanager
def _opened(output: str, source: Source, options: Options) -> Iterator[OutputContainer]:
    with contextlib.ExitStack() as stack:
        if output == PIPE:
            # Matroska holds each frame until the next one comes, and NUT has no subtitles.
            is_urgent = options.live and not source.container.streams.subtitles
            name, form = "pipe:1", options.output_format or ("nut" if is_urgent else "matroska")
        else:
            path = files.user_path(output)
            name, form = (
                str(stack.enter_context(files.staged(path))),
                CONTAINERS[path.suffix.lower()],
            )
        settings = _AT_ONCE if options.live and output == PIPE else {}
        yield stack.enter_context(av.open(name, "w", form, container_options=dict(settings)))
