"""Count the parses that fail UD's validator, with and without the rules that a model keeps.

python benchmarks/valid_trees.py MODEL CORPUS...
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import parsuite
from parsuite.model.handle import trained_of


def without_rules(model: parsuite.Model) -> parsuite.Model:
    trained = trained_of(model)
    return parsuite.Model(replace(trained, predictor=replace(trained.predictor, constraints=None)))


def count_invalid(parsed: parsuite.Corpus) -> int:
    with tempfile.TemporaryDirectory() as folder:
        parsed.write(path := Path(folder, "parsed.conllu"))
        validator = Path(sys.executable).with_name("udvalidate")
        command = [validator, "--lang", "ud", "--level", "3", "--max-err", "0", path]
        report = subprocess.run(command, capture_output=True, text=True).stderr
    return len(set(re.findall(r"Sent ([^\s\]]+)\]: \[L\d (?!WARNING)", report)))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("corpora", nargs="+", metavar="CORPUS")
    arguments = options.parse_args()
    model = parsuite.load(arguments.model)
    print("| Scored on | Sentences | Fail without the rules | With them | LAS without | With |")
    for name in arguments.corpora:
        gold = parsuite.read(name)
        parses = [each.parse(gold) for each in (without_rules(model), model)]
        invalid = " | ".join(str(count_invalid(each)) for each in parses)
        scores = " | ".join(f"{parsuite.evaluate(gold, each).overall.las:.2f}" for each in parses)
        print(f"| {name} | {len(gold):,} | {invalid} | {scores} |")


if __name__ == "__main__":
    main()
