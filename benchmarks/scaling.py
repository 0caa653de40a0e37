"""Time and memory at a size and at ten times that: of the treebank, of the input, and of the sentences.

python benchmarks/scaling.py [TREEBANK]
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from timing import Cost, command

import parsuite

SMALL_INPUT = 1_000_000
LENGTHS = (20, 200, 2_000, 20_000)


def prepare(treebank: str, folder: Path) -> None:
    corpus = parsuite.read(treebank)
    for tenths in (1, 10):
        corpus.select(at for at in range(len(corpus)) if at // 50 % 10 < tenths).write(folder / f"treebank-{tenths}")
    forms = corpus.column("form")
    for length in LENGTHS:
        lines = (" ".join(forms[at : at + length]) + "\n" for at in range(0, len(forms), length))
        (folder / f"length-{length}").write_text("".join(lines), "utf-8")
    text = " ".join(forms) + "\n\n"
    for times in (1, 10):
        (folder / f"text-{times}").write_text(text * times * round(SMALL_INPUT / len(forms)), "utf-8")


def report(title: str, sizes: Iterable[int], measure: Callable[[int], Cost]) -> None:
    before = None
    for size in sizes:
        cost = measure(size)
        growth = f"{cost.cpu_seconds / before.cpu_seconds:.1f} times the time" if before else ""
        print(f"{title.format(size):48} {cost}  {growth}", flush=True)
        before = cost


def main(treebank: str = "ewt:train") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), Path(name, "model")
        with ProcessPoolExecutor(1) as apart:  # this process must stay small
            apart.submit(prepare, treebank, folder).result()
        command("parsuite", "train", "sample:dev", "-o", model)  # compiles

        def train(tenths: int) -> Cost:
            return command("parsuite", "train", folder / f"treebank-{tenths}", "--epochs", 8, "-o", model)

        def parse(file: str, input_format: str) -> Cost:
            return command("parsuite", "parse", model, folder / file, "--input-format", input_format, "-o", os.devnull)

        report("Training on {} tenths of the treebank", (1, 10), train)
        report("Parsing {} million words of raw text", (1, 10), lambda times: parse(f"text-{times}", "text"))
        report("Parsing its words in sentences of {:,}", LENGTHS, lambda length: parse(f"length-{length}", "tokens"))


if __name__ == "__main__":
    main(*sys.argv[1:])
