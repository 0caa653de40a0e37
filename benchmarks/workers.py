"""Run one grid of independent jobs with one worker and with two: in local processes, and on a Dask cluster.

python benchmarks/workers.py [TREEBANK]
"""

import sys
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

import parsuite

STUDY = """
seeds = [0, 1, 2, 3]
sources.treebank = "{treebank}"
targets.sample.test = "sample:test"
methods.plain = {{}}
"""


def timed(study: Path, **options: object) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = parsuite.run_study(study, folder, **options)
        return time.perf_counter() - start, result.render("csv")


def on_dask(study: Path, workers: int) -> tuple[float, str]:
    with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        return timed(study, scheduler=cluster.scheduler_address)


def main(treebank: str = "gum:dev") -> None:
    parsuite.train("sample:dev").parse([["compiled"]])
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text(STUDY.format(treebank=Path(treebank).absolute() if Path(treebank).exists() else treebank))
        tables = set()
        for name, run in (("local", lambda workers: timed(study, jobs=workers)), ("Dask", lambda n: on_dask(study, n))):
            (one, first), (two, second) = run(1), run(2)
            tables |= {first, second}
            print(f"{name}: one worker {one:.0f} s, two {two:.0f} s: {one / two:.2f} times as fast", flush=True)
    print("The scores are identical." if len(tables) == 1 else "The scores differ.")


if __name__ == "__main__":
    main(*sys.argv[1:])
