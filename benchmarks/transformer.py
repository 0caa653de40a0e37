"""Measure how fast a transformer labels text on one core, what 8-bit products cost and gain, and its memory.

python benchmarks/transformer.py MODEL [--corpus CORPUS] [--words N]
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

from timing import best_times, command, use_one_core

import parsuite


def report_memory(model: str, sample: parsuite.Corpus) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            text = Path(folder, "text.conllu")
            text.write_text(sample.to_conllu() * times, "utf-8")
            cost = command("parsuite", "parse", model, text, "--device", "cpu", "--jobs", 1, "-o", os.devnull)
            print(f"`parse` on {sample.word_count * times:,} words: {cost}")


def report_speed(path: str, sample: parsuite.Corpus) -> None:
    models = {name: parsuite.load(path, device="cpu") for name in ("8-bit", "float32")}
    with mock.patch("parsuite.neural.transformer.inference.has_eight_bit_products", return_value=False):
        models["float32"].parse(sample[:1])
    runs = {name: partial(model.parse, sample, jobs=1) for name, model in models.items()}
    for name, seconds in best_times(runs, rounds=2).items():
        las = parsuite.evaluate(sample, runs[name]()).overall.las
        print(f"{name}: {sample.word_count / seconds:,.0f} words/s on one core, LAS {las:.2f}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("--corpus", default="ewt:dev")
    options.add_argument("--words", type=int, default=6_000, help="about how many words of the corpus are used")
    arguments = options.parse_args()
    corpus = parsuite.read(arguments.corpus)
    sample = corpus[:: max(1, corpus.word_count // arguments.words)]
    use_one_core()
    report_memory(arguments.model, sample)  # first, as a child's peak of memory is never below this process's
    report_speed(arguments.model, sample)


if __name__ == "__main__":
    main()
