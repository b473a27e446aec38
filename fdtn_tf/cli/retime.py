"""usage: fdtn retime INPUT --output=OUT [--fps=F] [--live] [--lead_ms=M] [--replace_repeats]

Writes INPUT at an even frame rate, and makes the frames that it lacks. Sound and subtitles are
kept. INPUT is a file, - for standard input, or any URL or camera that FFmpeg opens.

  fdtn retime call.mp4 --output=mended.mp4
  fdtn retime clip.mp4 --fps=60 --output=smooth.mp4
  ffmpeg -i SOURCE -c copy -f matroska - | fdtn retime - --live --lead_ms=80 --output=- | ffplay -
"""

import json
import sys
import threading

from absl import flags

import fdtn_tf
from fdtn_tf.cli import signals
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.errors import mismatch
from fdtn_tf.retiming.options import PIPE, PIPE_FORMATS, Options, parse_rate

POSITIONALS = ("INPUT",)


def define(values: flags.FlagValues) -> None:
    """Adds the command's flags to `values`."""
    text = "A file, whose suffix names its format, or - for standard output."
    flags.DEFINE_string("output", None, text, values, required=True)
    flags.DEFINE_string("fps", None, "Such as 60 or 30000/1001. Default: the input's.", values)
    text = "Use only the past, add no delay, and keep writing while the input stalls."
    flags.DEFINE_bool("live", False, text, values)
    flags.DEFINE_float("lead_ms", 0, "With --live, show this far ahead.", flag_values=values)
    text = "Also replace frames that a capture froze in the midst of motion."
    flags.DEFINE_bool("replace_repeats", False, text, values)
    flags.DEFINE_string("input_format", None, "FFmpeg's -f, such as v4l2 or lavfi.", values)
    text = "NAME=VALUE for FFmpeg's input, such as rtsp_transport=tcp."
    flags.DEFINE_multi_string("input_option", [], text, values)
    text = "For --output=-. Default: matroska, or nut with --live."
    flags.DEFINE_enum("output_format", None, PIPE_FORMATS, text, values)
    text = "NAME=VALUE for the video encoder, such as crf=23."
    flags.DEFINE_multi_string("encoder_option", [], text, values)
    text = "What predicts with --live: a preset, run folder, SavedModel or .tflite."
    flags.DEFINE_string("model", "video", text, values)
    text = "For the network, and as many for drawing. Default: one per two cores, up to four."
    flags.DEFINE_integer("threads", None, text, 1, None, values)
    flags.DEFINE_enum("device", "cpu", ["cpu", "gpu"], "Where --model runs.", values)
    flags.DEFINE_bool("overwrite", False, "Replace an existing output.", values)


@native_logs_hidden()
def run(values: flags.FlagValues, source: str) -> None:
    """Retimes `source`, and prints what it did as JSON."""
    # Deferred so that `--help` is instant.
    from fdtn_tf.drawing.threads import opencv_threads
    from fdtn_tf.retiming import job
    from fdtn_tf.runtime.interpreters import default_threads

    options = Options(
        fps=None if values.fps is None else parse_rate(values.fps),
        live=values.live,
        lead_ms=values.lead_ms,
        replace_repeats=values.replace_repeats,
        input_format=values.input_format,
        input_options=_pairs("--input_option", values.input_option),
        output_format=values.output_format,
        encoder_options=_pairs("--encoder_option", values.encoder_option),
        overwrite=values.overwrite,
    )
    job.check_output(values.output, source, options)
    threads = values.threads or default_threads(side_by_side=2)  # The network and the drawing.
    predictor, stop = fdtn_tf.load(values.model, threads, values.device), threading.Event()

    def on_signal(number: int) -> None:
        """The first request ends a live recording in good order."""
        if stop.is_set() or not options.live:
            signals.interrupt(number)
        stop.set()

    with signals.handled_by(on_signal), opencv_threads(threads):
        result = job.retime(predictor, source, values.output, options, stop)
    print(json.dumps(result), file=sys.stderr if values.output == PIPE else sys.stdout)


def _pairs(flag: str, texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise mismatch(flag, "NAME=VALUE", text)
    return dict(text.split("=", 1) for text in texts)
