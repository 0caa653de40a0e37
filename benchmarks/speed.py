"""Read, tag, parse and write one treebank with parsuite and with UDPipe 1, on one core, in one run.

python benchmarks/speed.py MODEL.udpipe MODEL.parsuite... [--corpus CORPUS] [--long CORPUS...] [--plot FILE.svg]
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

from speed_plot import PEER, Point, save_plot
from timing import best_times, use_one_core
from ufal import udpipe

import parsuite


def name_of(model: parsuite.Model) -> str:
    settings = model.info.settings
    return "taught " * ("teacher" in settings) + settings["kind"] + ", --fast" * settings.get("fast", False)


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
        nargs="*",
        default=["ewt:train", "gum:train"],
        help="corpora of many batches, for the threads to share",
    )
    options.add_argument("--plot", help="plot accuracy against speed, for models of EWT")
    arguments = options.parse_args()
    gold, theirs = parsuite.read(arguments.corpus), udpipe.Model.load(arguments.udpipe_model)
    if theirs is None:
        options.error(f"UDPipe cannot load {arguments.udpipe_model}.")
    pipeline = udpipe.Pipeline(theirs, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu")
    ours = {name_of(model): model for model in map(partial(parsuite.load, device="cpu"), arguments.models)}
    if len(ours) < len(arguments.models):
        options.error("Give one model of each kind and size.")
    with tempfile.TemporaryDirectory() as folder:
        source, outputs = Path(folder, "input"), {name: Path(folder, name) for name in (*ours, PEER)}
        if arguments.long:
            parsuite.read(arguments.long).write(source)
            for name in [name for name in ours if name != "transformer"]:  # which would take half an hour
                compare_threads(name, ours[name], source)
        use_one_core()
        gold.write(source)
        runs = {name: partial(model.parse_file, source, outputs[name], jobs=1) for name, model in ours.items()}
        runs[PEER] = lambda: outputs[PEER].write_text(pipeline.process(source.read_text("utf-8")), "utf-8")
        seconds, points = best_times(runs, rounds=5), {}
        for name, output in outputs.items():
            scores, ratio = parsuite.evaluate(gold, output).overall, seconds[PEER] / seconds[name]
            points[name] = Point(gold.word_count / seconds[name], scores.las)
            speed = f"{points[name].speed:,.0f} words/s, {ratio:.1f} times {PEER}"
            print(f"{name}: {speed}, UPOS {scores.upos:.2f}, LAS {scores.las:.2f}")
    if arguments.plot:
        save_plot(points, arguments.plot)


if __name__ == "__main__":
    main()
