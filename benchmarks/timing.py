"""How things are timed, and how the results are printed."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence

Cost = tuple[float, int]  # The seconds that a process took, and its peak megabytes.

# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def milliseconds(work: Callable[[], object], seconds: float = 1.0, warmup: int = 1) -> float:
    """The median over the calls that fit into `seconds`, and at least one."""
    for _ in range(warmup):
        work()
    times, end = [], time.perf_counter() + seconds
    while (began := time.perf_counter()) < end or not times:
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def in_turns(
    works: Sequence[Callable[[], object]], rounds: int = 3, seconds: float = 0
) -> list[float]:
    """The median milliseconds of each. They take turns, so that a busy moment hits them alike.

    A turn is one call, or as many as fit into `seconds`.
    """
    for work in works:
        work()
    times = [[milliseconds(work, seconds, warmup=0) for work in works] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def fdtn(*arguments: object, repeats: int = 1) -> Cost:
    """That of a command."""
    return process("-m", "fdtn_tf", *arguments, repeats=repeats)


def process(*arguments: object, repeats: int = 1) -> Cost:
    """The median seconds and the peak megabytes of `python arguments`."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    runs = [subprocess.check_output(command).split() for _ in range(repeats)]
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    peak = max(int(memory) for _, memory in runs) // per_megabyte
    return statistics.median(float(seconds) for seconds, _ in runs), peak


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it is measured."""

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.3g}" if cell < 1000 else f"{cell:,.0f}"
        return str(cell)

    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(text, row))} |", flush=True)
