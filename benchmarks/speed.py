"""Read, tag, parse and write one treebank with parsuite and with UDPipe 1, on one core, in one run.

python benchmarks/speed.py MODEL.udpipe MODEL.parsuite... [--corpus CORPUS] [--long CORPUS...]
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

from timing import best_times, use_one_core
from ufal import udpipe

import parsuite


def compare_threads(name: str, model: parsuite.Model, source: Path) -> None:
    runs = {str(jobs): partial(model.parse_file, source, os.devnull, jobs=jobs) for jobs in (1, 2)}
    one, two = best_times(runs, rounds=3).values()
    print(f"{name}: two threads are {one / two:.2f} times as fast as one.")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("udpipe_model")
    options.add_argument("models", nargs="+")
    options.add_argument("--corpus", default="ewt:test")
    options.add_argument(
        "--long",
        nargs="+",
        default=["ewt:train", "gum:train"],
        help="corpora of many batches, for the threads to share",
    )
    arguments = options.parse_args()
    gold, theirs = parsuite.read(arguments.corpus), udpipe.Model.load(arguments.udpipe_model)
    if theirs is None:
        options.error(f"UDPipe cannot load {arguments.udpipe_model}.")
    pipeline = udpipe.Pipeline(theirs, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu")
    ours = {Path(path).name: parsuite.load(path) for path in arguments.models}
    with tempfile.TemporaryDirectory() as folder:
        source, outputs = Path(folder, "input"), {name: Path(folder, name) for name in (*ours, "UDPipe 1")}
        parsuite.read(arguments.long).write(source)
        for name, model in ours.items():
            compare_threads(name, model, source)
        use_one_core()
        gold.write(source)
        runs = {name: partial(model.parse_file, source, outputs[name], jobs=1) for name, model in ours.items()}
        runs["UDPipe 1"] = lambda: outputs["UDPipe 1"].write_text(pipeline.process(source.read_text("utf-8")), "utf-8")
        seconds = best_times(runs, rounds=5)
        for name, output in outputs.items():
            scores, ratio = parsuite.evaluate(gold, output).overall, seconds["UDPipe 1"] / seconds[name]
            speed = f"{gold.word_count / seconds[name]:,.0f} words/s, {ratio:.1f} times UDPipe 1"
            print(f"{name}: {speed}, UPOS {scores.upos:.2f}, LAS {scores.las:.2f}")


if __name__ == "__main__":
    main()
