"""Read, tag, parse and write one treebank with parsuite and with UDPipe 1, on one core, in one run.

python benchmarks/speed.py MODEL.udpipe MODEL.parsuite... [--corpus CORPUS] [--long CORPUS...] [--plot FILE.svg]

parsuite is timed on gold tokens and on raw text, and UDPipe on gold tokens. Each ratio is the median of five rounds.
spaCy joins if its `en_core_web_sm` is installed. Its labels are of another scheme, so only its speed is given.
"""

import argparse
import importlib.util
import os
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from speed_plot import PEER, Point, save_plot
from timing import best_times, use_one_core
from ufal import udpipe

import parsuite
from parsuite.corpus.corpus import sentences_of
from parsuite.corpus.text.rebuilding import text_of

RAW = ", from raw text"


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
        raw = Path(folder, "input.txt")
        raw.write_text(text_of(sentences_of(gold)), "utf-8")
        for name, model in ours.items():
            outputs[name + RAW] = Path(folder, name + RAW)
            runs[name + RAW] = partial(model.parse_file, raw, outputs[name + RAW], jobs=1)
        if importlib.util.find_spec("en_core_web_sm"):
            nlp = importlib.import_module("en_core_web_sm").load(exclude=["ner"])
            runs["spaCy" + RAW] = lambda: list(nlp.pipe(raw.read_text("utf-8").split("\n\n")))
        runs[PEER] = lambda: outputs[PEER].write_text(pipeline.process(source.read_text("utf-8")), "utf-8")
        rounds, points = [best_times(runs, rounds=1) for _ in range(6)][1:], {}  # the first warms up
        for name in runs:
            speed = gold.word_count / median(seconds[name] for seconds in rounds)
            ratio = median(seconds[PEER] / seconds[name] for seconds in rounds)
            line = f"{name}: {speed:,.0f} words/s, {ratio:.1f} times {PEER}"
            if name in outputs:
                scores = parsuite.evaluate(gold, outputs[name]).overall
                line += f", UPOS {scores.upos:.2f}, LAS {scores.las:.2f}"
                if name.endswith(RAW) or name == PEER:
                    points[name.removesuffix(RAW)] = Point(speed, scores.las)
            print(line)
    if arguments.plot:
        save_plot(points, arguments.plot)


if __name__ == "__main__":
    main()
