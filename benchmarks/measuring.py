"""Time a call, or a whole process with its peak memory."""

import subprocess
import time
from contextlib import suppress

import psutil


def timed(call, repeats=3):
    """The best time of several calls, in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def watched(command, every=0.1, **options):
    """Run a command. Return its output, its seconds, and the peak GiB of it and its children."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.PIPE, text=True, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(every)
    output = process.stdout.read()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{output}")
    return output, time.perf_counter() - start, peak / 2**30


def verdict(met):
    return "met" if met else "**missed**"


def markdown_table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
