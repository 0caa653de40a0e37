"""Time parsuite's perceptron and passive-aggressive learners against scikit-learn's: 10 passes, on one core.

First, measure the memory of `classify predict` on two sizes of input.

python benchmarks/classifiers.py    # needs scikit-learn 1.8 or later
"""

import csv
import tempfile
from itertools import chain, cycle, islice
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Perceptron, SGDClassifier
from timing import best_times, command, use_one_core

import parsuite
from parsuite import classify

PASSES = {"max_iter": 10, "tol": None}


def report_predicting() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model, table = Path(folder, "classifier.parsuite"), Path(folder, "texts.csv")
        texts = [" ".join(each.forms) for each in parsuite.read("sample:train")]
        classify.train([classify.Document(text, str(at // 60)) for at, text in enumerate(texts)]).save(model)
        for rows in (200_000, 2_000_000):
            with table.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(chain([("id", "text")], enumerate(islice(cycle(texts), rows))))
            print(f"{rows:,} documents: {command('parsuite', 'classify', 'predict', model, table)}")


def main() -> None:
    use_one_core()
    report_predicting()
    pairs = {
        "perceptron": (classify.Perceptron(), Perceptron(**PASSES)),
        "passive-aggressive": (
            classify.PassiveAggressive(),
            SGDClassifier(penalty=None, learning_rate="pa1", eta0=1.0, **PASSES),
        ),
    }
    for numbers in ([160], range(0, 288, 7)):
        documents = {each.id: each for n in numbers for each in classify.problem(n).documents("source", "train")}
        rows = TfidfVectorizer().fit_transform([each.content for each in documents.values()])
        labels = [name.partition("/")[0] for name in documents]
        for name, learners in pairs.items():
            ours, theirs = best_times(
                {each: lambda e=each, x=rows, y=labels: e.fit(x, y) for each in learners}
            ).values()
            size = f"{len(labels):,} documents in {len(set(labels))} classes"
            print(f"{name}, {size}: {ours:.4f} s against {theirs:.4f} s, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
