"""Score a model from raw text, check its confidence, and measure the segmenter's speed.

python benchmarks/raw_text.py MODEL [CORPUS] [--timed CORPUS]
"""

import argparse
import textwrap

import numpy as np
from timing import best_times, use_one_core

import parsuite


def running_text(corpus: parsuite.Corpus, breaks: tuple[str, ...] = ("# newpar", "# newdoc")) -> str:
    """Write the text as the shared task's files have it: paragraphs, wrapped at 80 columns."""
    paragraphs: list[list[str]] = []
    for sentence in corpus:
        if not paragraphs or any(comment.startswith(breaks) for comment in sentence.comments):
            paragraphs.append([])
        paragraphs[-1] += [comment[9:] for comment in sentence.comments if comment.startswith("# text = ")]
    wrapper = textwrap.TextWrapper(80, break_long_words=False, break_on_hyphens=False)
    return "".join(wrapper.fill(" ".join(each)) + "\n\n" for each in paragraphs)


def calibration_error(chances: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    return abs(np.bincount((chances * 10).astype(int).clip(max=9), chances - right)).sum() / len(chances)


def calibration_errors(found: parsuite.Corpus, gold: parsuite.Corpus) -> dict[str, float]:
    """`found` is a parse of the gold tokens, with confidences."""
    words = [word for sentence in found for word in sentence]
    columns = {
        name: [np.char.partition(each.column(name), ":")[:, 0] for each in (found, gold)]
        for name in ("upos", "head", "deprel")
    }
    right = {name: np.equal(*pair) for name, pair in columns.items()}
    right["arc"] = right["head"] & right.pop("deprel")
    errors = {
        name: calibration_error(np.array([word.confidence[name] for word in words]), right[name]) for name in right
    }
    whole = np.logical_and.reduceat(right["arc"], np.flatnonzero([word.id == 1 for word in words]))
    errors["sentence"] = calibration_error(np.array([sentence.confidence for sentence in found]), whole)
    return errors


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("corpus", nargs="?", default="ewt:test")
    options.add_argument("--timed", default="gum:train", help="the treebank whose text is timed")
    arguments = options.parse_args()
    gold = parsuite.read(arguments.corpus)
    text = running_text(gold)
    model = parsuite.load(arguments.model)
    for name, raw in (("paragraphs", text), ("documents alone", running_text(gold, ("# newdoc",)))):
        scores = parsuite.evaluate(gold, model.parse_text(raw)).overall
        print(f"With {name}: words {scores.words_f1:.2f}, sentences {scores.sentences_f1:.2f}, LAS {scores.las:.2f}")
    errors = calibration_errors(model.parse(gold, confidence=True), gold)
    print("Calibration error:", ", ".join(f"{name} {error:.3f}" for name, error in errors.items()))
    use_one_core()
    long = parsuite.read(arguments.timed)  # repeating a short text would flatter the speed
    text = running_text(long)
    seconds = best_times({"segment": lambda: model.segment(text), "parse": lambda: model.parse_text(text, jobs=1)})
    speed, share = long.word_count / seconds["segment"], seconds["segment"] / seconds["parse"]
    print(f"Segmenting: {speed:,.0f} words/s on one core, {share:.0%} of the time to parse raw text.")


if __name__ == "__main__":
    main()
