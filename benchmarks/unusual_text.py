"""Forecasts on a narrow domain, and on misspelt text.

python benchmarks/unusual_text.py MODEL   # the perceptron of EWT
"""

import logging
import re
import sys

import numpy as np

import parsuite
from parsuite.corpus.column import Column
from parsuite.corpus.corpus import sentences_of


def misspelt(corpus: parsuite.Corpus, share: float) -> parsuite.Corpus:
    """Put the text in lower case. In a share of its words, drop, swap or double a letter, or drop the vowels."""
    random, forms = np.random.default_rng(0), [form.lower() for form in corpus.column("form")]
    for word, form in enumerate(forms):
        if form.isalpha() and len(form) > 1 and random.random() < share:
            at = random.integers(len(form) - 1)
            slips = form[at + 1 :], form[at + 1] + form[at] + form[at + 2 :], form[at] + form[at:]
            forms[word] = str(random.choice([*(form[:at] + each for each in slips), re.sub(r"\B[aeiou]", "", form)]))
    return parsuite.Corpus(sentences_of(corpus).with_cells({"form": Column.of(forms)}))


def judge(model: parsuite.Model) -> None:
    texts = {f"EWT, {share:.0%} misspelt": misspelt(parsuite.read("ewt:test"), share) for share in (0.1, 0.2, 0.5)}
    for name, gold in {"Atis": parsuite.read("en_atis:test"), **texts}.items():
        score, found = parsuite.evaluate(gold, model=model).overall, parsuite.forecast(model, gold)
        expected, warned = found.overall, "yes" if found.warnings else "no"
        forecast = f"{expected.las:.1f} ({expected.interval[0]:.1f} to {expected.interval[1]:.1f})"
        print(f"| {name} | {score.las:.1f} | {expected.confidences['las']:.1f} | {forecast} | {warned} |")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    judge(parsuite.load(sys.argv[1]))
