"""Parse raw text with one worker and with two, in local processes and on Dask, and measure the caller's share.

python benchmarks/cores.py MODEL... [--words N] [--rounds N]
"""

import argparse
import hashlib
import resource
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

import parsuite


def write_text(path: Path, words: int) -> None:
    corpus = parsuite.read("ewt:train")
    starts = (("\n\n" if "# newpar" in "\n".join(sentence.comments) else " ") + sentence.text for sentence in corpus)
    path.write_text("".join(starts).lstrip() * round(words / corpus.word_count), "utf-8")


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(model: parsuite.Model, text: Path, digests: set[str], **options: object) -> tuple[float, float, float]:
    """Return the seconds on the clock, and the CPU-seconds of this process and of its finished children."""
    output = text.with_suffix(".conllu")
    before = time.perf_counter(), time.process_time(), children_seconds()
    model.parse_file(text, output, **options)
    after = time.perf_counter(), time.process_time(), children_seconds()
    digests.add(hashlib.sha256(output.read_bytes()).hexdigest())
    return tuple(end - start for start, end in zip(before, after, strict=True))


def warm_up(model: parsuite.Model, text: Path, **options: object) -> None:
    """Have every worker import parsuite and load its kernels."""
    start = text.with_suffix(".start.txt")
    start.write_text(text.read_text("utf-8")[:600_000], "utf-8")
    timed(model, start, set(), **options)


def report_local(path: str, text: Path, rounds: int, digests: set[str]) -> None:
    model = parsuite.load(path)
    warm_up(model, text, jobs=1)
    runs = [[timed(model, text, digests, jobs=jobs) for jobs in (1, 2)] for _ in range(rounds)]
    (one, _, _), (two, own, workers) = (min(times) for times in zip(*runs, strict=True))
    share = own / (own + workers)
    print(f"{path}: one core {one:.1f} s, two {two:.1f} s, {one / two:.2f} times; the caller's CPU time {share:.1%}")
    print("  derived:", *(f"{cores} cores at most {min(cores, 1 / share):.0f} times;" for cores in (16, 64)))


def report_dask(path: str, text: Path, rounds: int, digests: set[str]) -> None:
    model, seconds = parsuite.load(path), []
    for workers in (1, 2):
        with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
            address = cluster.scheduler_address
            warm_up(model, text, scheduler=address)
            seconds.append(min(timed(model, text, digests, scheduler=address)[0] for _ in range(rounds)))
    print(
        f"{path}: one Dask worker {seconds[0]:.1f} s, two {seconds[1]:.1f} s, {seconds[0] / seconds[1]:.2f} times",
        flush=True,
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("models", nargs="+")
    options.add_argument("--words", type=int, default=2_000_000)
    options.add_argument("--rounds", type=int, default=2)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_text(text := Path(folder, "text.txt"), arguments.words)
        digests: dict[str, set[str]] = {path: set() for path in arguments.models}
        for report in (report_local, report_dask):  # Dask last: its threads would keep this process from forking
            for path in arguments.models:
                report(path, text, arguments.rounds, digests[path])
    print("The outputs are identical." if all(len(found) == 1 for found in digests.values()) else "The outputs differ.")


if __name__ == "__main__":
    main()
