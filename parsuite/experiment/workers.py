"""Where jobs run: in local processes, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any, Protocol

from joblib.externals.loky import ProcessPoolExecutor

from parsuite.experiment.steps import WorkItem, carry_out
from parsuite.runtime.dask_cluster import Cluster, on_cluster


class Workers(Protocol):
    def has_room(self) -> bool: ...

    def submit(self, item: WorkItem) -> "Future[None]": ...

    def wait(self, futures: Collection["Future[None]"]) -> set["Future[None]"]:
        """Return those that are done, as soon as any is."""


class _Processes:
    """Each is a pool of its own, so that one which runs out of memory takes no other job with it."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._last: dict[Any, Future[None]] = {}

    def has_room(self) -> bool:
        return sum(not future.done() for future in self._last.values()) < self._count

    def submit(self, item: WorkItem) -> "Future[None]":
        pool = next((pool for pool, future in self._last.items() if future.done()), None)
        if pool and self._last.pop(pool).exception():
            pool.shutdown(kill_workers=True)
            pool = None
        pool = pool or ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),))
        self._last[pool] = pool.submit(carry_out, item)
        return self._last[pool]

    def wait(self, futures: Collection["Future[None]"]) -> set["Future[None]"]:
        return wait(futures, return_when=FIRST_COMPLETED).done

    def close(self) -> None:
        for pool in self._last:
            pool.shutdown(kill_workers=True)


class _ClusterWorkers:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def has_room(self) -> bool:
        return True

    def submit(self, item: WorkItem) -> "Future[None]":
        return self._cluster.submit(carry_out, item._replace(threads=1))

    def wait(self, futures: Collection["Future[None]"]) -> set["Future[None]"]:
        return self._cluster.wait(futures)


@contextmanager
def workers_for(cores: int, scheduler: str | None) -> Iterator[Workers]:
    with on_cluster(scheduler) as cluster, warnings.catch_warnings():
        # Between jobs, loky replaces a worker whose memory has grown, and takes that for a leak.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        processes = _Processes(cores)
        try:
            yield _ClusterWorkers(cluster) if cluster else processes
        finally:
            processes.close()


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
