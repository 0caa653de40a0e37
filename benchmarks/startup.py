"""Time what a user waits for before any work: the help, the first compilation, and one sentence from a new process.

python benchmarks/startup.py MODEL
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import command


def main(model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "sentence.txt")
        text.write_text("Great food, but the service was slow.\n")
        runs = {
            "--help": ["--help"],
            "parse": ["parse", model, text],
            "train": ["train", "sample:train", "-o", os.devnull],
        }
        for name, arguments in runs.items():
            first, *later = (command("parsuite", *arguments, PARSUITE_CACHE=f"{folder}/{name}") for _ in range(6))
            median = sorted(later)[2]
            print(f"{name}: {first.seconds:.2f} s with an empty cache, then {median.seconds:.2f} s (median of 5)")


if __name__ == "__main__":
    main(*sys.argv[1:])
