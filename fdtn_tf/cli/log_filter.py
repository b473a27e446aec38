"""The program that sorts what native libraries write to stderr into errors and chatter.

It runs as a process of its own, to outlive one that aborts and pass on its last words. It imports
only the standard library, and so starts at once.
"""

import collections
import re
import signal
import sys
from collections.abc import Iterable, Iterator

GOODBYE = b"\0the command has ended in good order\n"
EXPECTS_CUDA = "--expects_cuda"

_MOST_LAST_WORDS = 100  # Lines. They have to hold a stack trace.
# How a message begins. The group starts with its severity: Verbose, Info, Warning, Error or Fatal.
_HEADER = re.compile(
    rb"([IWEF])\d{4} \d\d:"  # Abseil: E0000 00:00:1700000000.1
    rb"|\d{4}-\d\d-\d\d [\d:.]+ ([IWEF]) "  # TensorFlow's older form: 2026-01-31 12:00:00.1: E
    rb"|(VERBOSE|INFO|WARNING|ERROR|FATAL|Warning|Error):"  # LiteRT and WebGPU
)
# Many messages end with a list of places in the library's source, and a blank line.
_SOURCE_TRACE = re.compile(rb"=== Source Location Trace|\S+\.(cc|h):\d+\s*$|\s*$")
_ABOUT_CUDA = re.compile(rb"(?i)cuda|cudnn|cublas|cufft|nccl|ptxas|GPU librar|GPU_\d+_bfc")
# These failures also reach Python, and the command then names the cause in its own words.
_TOLD_BY_THE_COMMAND = re.compile(
    rb"Failed to initialize WebGPU environment|Failed to create compiled model"  # No GPU adapter.
    rb"|Aborting Ring\w+ with|BaseCollectiveExecutor::StartAbort"  # A worker has ended.
)


def worth_showing(lines: Iterable[bytes], expects_cuda: bool) -> Iterator[bytes]:
    """The errors among `lines`, as they come, and the last words if no `GOODBYE` ends them.

    A line with no header belongs to the message before it, or else is in no known form, like an
    encoder's banner or "free(): invalid pointer". Only a crash shows that such a line mattered.
    """
    last_words: collections.deque[bytes] = collections.deque(maxlen=_MOST_LAST_WORDS)
    in_shown_message = False
    for line in lines:
        if line == GOODBYE:
            return
        if _SOURCE_TRACE.match(line):
            in_shown_message = False
            continue
        if header := _HEADER.match(line):
            severity = b"".join(header.groups(b""))[:1]
            in_shown_message = _is_news(severity, line, expects_cuda)
            last_words.clear()
        if in_shown_message:
            yield line
        elif not header:
            last_words.append(line)
    yield from last_words


def _is_news(severity: bytes, line: bytes, expects_cuda: bool) -> bool:
    if severity == b"F":
        return True
    if _ABOUT_CUDA.search(line):  # TensorFlow tries CUDA on every machine.
        return expects_cuda and severity in (b"W", b"E")
    return severity == b"E" and not _TOLD_BY_THE_COMMAND.search(line)


def main() -> None:
    """Filters stdin to stderr."""
    for request in (signal.SIGINT, signal.SIGTERM):  # They are meant for the command.
        signal.signal(request, signal.SIG_IGN)
    for line in worth_showing(sys.stdin.buffer, EXPECTS_CUDA in sys.argv):
        sys.stderr.buffer.write(line)
        sys.stderr.buffer.flush()


if __name__ == "__main__":
    main()
