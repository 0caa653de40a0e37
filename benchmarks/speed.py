"""Read, tag, parse and write one treebank with parsuite and with UDPipe 1, on one core, in one run.

python benchmarks/speed.py MODEL.parsuite MODEL.udpipe [CORPUS]
"""

import argparse
import tempfile
from pathlib import Path

from timing import best_times, use_one_core
from ufal import udpipe

import parsuite


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("udpipe_model")
    options.add_argument("corpus", nargs="?", default="ewt:test")
    arguments = options.parse_args()
    use_one_core()
    gold, ours, theirs = (
        parsuite.read(arguments.corpus),
        parsuite.load(arguments.model),
        udpipe.Model.load(arguments.udpipe_model),
    )
    if theirs is None:
        options.error(f"UDPipe cannot load {arguments.udpipe_model}.")
    pipeline = udpipe.Pipeline(theirs, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu")
    with tempfile.TemporaryDirectory() as folder:
        source, outputs = Path(folder, "input"), {name: Path(folder, name) for name in ("parsuite", "UDPipe 1")}
        gold.write(source)
        seconds = best_times(
            {
                "parsuite": lambda: ours.parse_file(source, outputs["parsuite"], jobs=1),
                "UDPipe 1": lambda: outputs["UDPipe 1"].write_text(
                    pipeline.process(source.read_text("utf-8")), "utf-8"
                ),
            }
        )
        for name, output in outputs.items():
            scores = parsuite.evaluate(gold, output).overall
            speed = gold.word_count / seconds[name]
            print(f"{name:9} {speed:8,.0f} words/s  UPOS {scores.upos:.2f}  LAS {scores.las:.2f}")
    print(f"parsuite is {seconds['UDPipe 1'] / seconds['parsuite']:.1f} times as fast.")


if __name__ == "__main__":
    main()
