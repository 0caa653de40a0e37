"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU-s, {self.megabytes:.0f} MB"


def use_one_core() -> None:
    """Child processes inherit the limit. Where the system has none, one thread is the nearest thing."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def best_times(contenders: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Return each contender's least seconds. They take turns, so that a slow spell hits them all."""
    seconds = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            start = time.perf_counter()
            run()
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    return seconds


def command(name: str, *arguments: object, quiet: bool = True, **environment: str) -> Cost:
    """Run a program that is installed beside this Python. Its peak of memory is never below this process's own."""
    start, program = time.perf_counter(), Path(sys.executable).with_name(name)
    output = subprocess.DEVNULL if quiet else None
    process = subprocess.Popen([program, *map(str, arguments)], stdout=output, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed.")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
