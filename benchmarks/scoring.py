"""Time `parsuite eval` against `udeval` on a million words, and `parsuite compare`, as whole commands.

python benchmarks/scoring.py BASELINE.conllu SYSTEM.conllu [GOLD]
"""

import argparse
import math
import tempfile
from pathlib import Path

from timing import best_times, command, use_one_core

import parsuite


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("baseline")
    options.add_argument("system")
    options.add_argument("gold", nargs="?", default="ewt:test")
    arguments = options.parse_args()
    use_one_core()
    corpora = {name: parsuite.read(getattr(arguments, name)) for name in ("gold", "system")}
    copies = math.ceil(1_000_000 / corpora["gold"].word_count)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in corpora]
        for file, corpus in zip(files, corpora.values(), strict=True):
            file.write_text(corpus.to_conllu() * copies, "utf-8")
        seconds = best_times(
            {
                "parsuite eval": lambda: command("parsuite", "eval", *files),
                "udeval": lambda: command("udeval", "-v", *files),
                "parsuite compare": lambda: command(
                    "parsuite", "compare", arguments.gold, arguments.baseline, arguments.system, "--domains"
                ),
            },
            rounds=2,
        )
    for name, time in seconds.items():
        print(f"{name:17} {time:6.2f} s")
    words, ratio = copies * corpora["gold"].word_count, seconds["udeval"] / seconds["parsuite eval"]
    print(f"On {words:,} words, parsuite eval is {ratio:.1f} times as fast as udeval.")


if __name__ == "__main__":
    main()
