"""Train and run parsuite's tagger and a CRF of python-crfsuite on UPOS, on one core, in one run.

python benchmarks/taggers.py [TRAIN TEST]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pycrfsuite
from timing import best_times, use_one_core

import parsuite


def crf_features(forms: list[str]) -> list[list[str]]:
    """The usual ones: the word, its affixes and shape, and its neighbours."""
    lower = ["<", "<", *map(str.lower, forms), ">", ">"]
    rows = []
    for at, form in enumerate(forms):
        far_left, left, word, right, far_right = lower[at : at + 5]
        shape = re.sub(r"(.)\1+", r"\1", "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in form))
        affixes = [f"{side}{n}={part}" for n in (1, 2, 3, 4) for side, part in (("p", word[:n]), ("s", word[-n:]))]
        context = [
            f"-2={far_left}",
            f"-1={left}",
            f"+1={right}",
            f"+2={far_right}",
            f"-s={left[-3:]}",
            f"+s={right[-3:]}",
        ]
        rows.append(
            ["bias", f"w={word}", f"shape={shape}", f"<={left} {word}", f">={word} {right}", *affixes, *context]
        )
    return rows


def trained_crf(treebank: parsuite.Corpus, path: Path) -> pycrfsuite.Tagger:
    trainer, tagger = (
        pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 150}, False),
        pycrfsuite.Tagger(),
    )
    for sentence in treebank:
        trainer.append(crf_features(sentence.forms), [word.upos for word in sentence])
    trainer.train(str(path))
    tagger.open(str(path))
    return tagger


def main(train: str = "ewt:train", test: str = "ewt:test") -> None:
    use_one_core()
    treebank, gold = parsuite.read(train), parsuite.read(test)
    sentences, options = [sentence.forms for sentence in gold], {"parser": "none", "features": False, "lemmas": False}
    parsuite.train("sample:dev", **options)  # compiles
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        ours, middle = parsuite.train(treebank, **options), time.process_time()
        crf, end = trained_crf(treebank, Path(folder, "crf")), time.process_time()
        runs = {
            "parsuite": lambda: ours.tag(sentences).column("upos"),
            "python-crfsuite": lambda: [tag for forms in sentences for tag in crf.tag(crf_features(forms))],
        }
        for (name, seconds), training in zip(best_times(runs).items(), (middle - start, end - middle), strict=True):
            accuracy = 100 * np.mean(np.array(runs[name]()) == gold.column("upos"))
            print(
                f"{name}: UPOS {accuracy:.2f}, training {training:.0f} CPU-s, {gold.word_count / seconds:,.0f} words/s"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
