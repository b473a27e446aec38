"""OpenCV's own threads, which all callers in a process share."""

import contextlib
from collections.abc import Iterator

import cv2


@contextlib.contextmanager
def opencv_threads(count: int) -> Iterator[None]:
    """Gives each OpenCV call `count` threads, in the whole process, until the block ends.

    They wait for work by spinning. Where whole frames or batches are already made side by side,
    that takes up to a third of the CPU time from the other work.
    """
    before = cv2.getNumThreads()
    cv2.setNumThreads(count)
    try:
        yield
    finally:
        cv2.setNumThreads(before)
