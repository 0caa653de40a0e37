"""What the benchmarks share."""

import os
import time
from collections.abc import Callable, Mapping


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
