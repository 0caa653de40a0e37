"""Score the students of `adapt --teacher`, and the models that they are compared with.

python benchmarks/teacher.py FOLDER CORPUS NAME...    # methods of experiments/models.toml; FOLDER keeps the models
"""

import argparse
import logging
from pathlib import Path

from raw_text import calibration_errors
from study_models import NAMES, model_named

import parsuite


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("corpus", help="the treebank to score on, such as ewt:test")
    options.add_argument("names", nargs="+", choices=NAMES, metavar="NAME")
    options.add_argument("--jobs", type=int)
    arguments = options.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M")
    logging.getLogger("parsuite").setLevel(logging.INFO)
    gold = parsuite.read(arguments.corpus)
    print("| Model | UPOS | UAS | LAS | Calibration error of arcs | Forecast of LAS |")
    for name in arguments.names:
        model = model_named(name, arguments.folder, arguments.jobs)
        parsed = model.parse(gold, confidence=True, jobs=arguments.jobs)
        scores, expected = parsuite.evaluate(gold, parsed).overall, parsuite.forecast(model, gold, jobs=arguments.jobs)
        figures = f"{scores.upos:.2f} | {scores.uas:.2f} | {scores.las:.2f}"
        print(f"| {name} | {figures} | {calibration_errors(parsed, gold)['arc']:.3f} | {expected.overall.las:.2f} |")


if __name__ == "__main__":
    main()
