"""Score a model from raw text, check its confidence, and measure the segmenter's speed.

python benchmarks/raw_text.py MODEL [CORPUS] [--timed CORPUS]
"""

import argparse
import io
import re
import textwrap
from itertools import accumulate, islice, pairwise

import numpy as np
from timing import best_times, use_one_core

import parsuite
from parsuite.corpus.corpus import sentences_of
from parsuite.corpus.text.rebuilding import text_of
from parsuite.words.normal import is_punctuation


def running_text(corpus: parsuite.Corpus, breaks: tuple[str, ...] = ("# newpar", "# newdoc")) -> str:
    """Write the text as the shared task's files have it: paragraphs, wrapped at 80 columns."""
    wrapper = textwrap.TextWrapper(80, break_long_words=False, break_on_hyphens=False)
    return "".join(wrapper.fill(" ".join(texts)) + "\n\n" for texts in paragraphs(corpus, breaks))


def paragraphs(corpus: parsuite.Corpus, breaks: tuple[str, ...]) -> list[list[str]]:
    texts: list[list[str]] = []
    for sentence in corpus:
        if not texts or any(comment.startswith(breaks) for comment in sentence.comments):
            texts.append([])
        texts[-1].append(sentence.text)
    return texts


def transcript_f1(model: parsuite.Model, corpus: parsuite.Corpus) -> float:
    """Score the sentences found in each document as one paragraph, in lower case and without punctuation."""

    def spoken(sentence: parsuite.Sentence) -> str:
        text = f" {sentence.text} "
        for mark in filter(is_punctuation, sentence.forms):
            text = re.sub(rf"(?<!\w){re.escape(mark)}|{re.escape(mark)}(?!\w)", " ", text)
        return " ".join(text.lower().split())

    def spans(texts: list[str]) -> set[tuple[int, int]]:
        return set(pairwise(accumulate((len("".join(text.split())) for text in texts), initial=0)))

    sentences = iter(corpus)
    documents = [
        list(filter(None, map(spoken, islice(sentences, len(texts))))) for texts in paragraphs(corpus, ("# newdoc",))
    ]
    gold = spans([text for document in documents for text in document])
    found = spans([sentence.text for sentence in model.segment("\n\n".join(map(" ".join, documents)))])
    return 200 * len(gold & found) / (len(gold) + len(found))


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
    model = parsuite.load(arguments.model)
    scores = parsuite.evaluate(gold, model=model, from_text=True).overall
    print(f"With paragraphs: words {scores.words_f1:.2f}, sentences {scores.sentences_f1:.2f}, LAS {scores.las:.2f}")
    loss = parsuite.evaluate(gold, model=model).overall.las - scores.las
    expected = parsuite.forecast(model, io.StringIO(text_of(sentences_of(gold)))).overall.segmenting_losses
    print(f"Segmenting costs {loss:.2f} LAS, and was forecast to cost {expected.get('las', 0):.2f}")
    scores = parsuite.evaluate(gold, model.parse_text(running_text(gold, ("# newdoc",)), input_format="text")).overall
    print(
        f"With documents alone: words {scores.words_f1:.2f}, sentences {scores.sentences_f1:.2f}, LAS {scores.las:.2f}"
    )
    print(f"As a transcript: sentences {transcript_f1(model, gold):.2f}")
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
