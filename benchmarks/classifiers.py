"""Time parsuite's perceptron and passive-aggressive learners against scikit-learn's: 10 passes, on one core.

python benchmarks/classifiers.py    # needs scikit-learn 1.8 or later
"""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Perceptron, SGDClassifier
from timing import best_times, use_one_core

from parsuite import classify

PASSES = {"max_iter": 10, "tol": None}


def main() -> None:
    use_one_core()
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
