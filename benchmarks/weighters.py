"""How well each weighter finds a shift, and what it costs on 100,000 source and 100,000 target sentences.

python benchmarks/weighters.py                # quality
python benchmarks/weighters.py RAW_TEXT...    # costs; the text needs 200,000 sentences
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import parsuite
from parsuite.adapt.settings import WEIGHTERS

DOMAINS = ("answers", "email", "newsgroup", "reviews", "weblog")


def shifted_texts(sentences: int) -> tuple[list[list[str]], list[list[str]], list[float]]:
    """Draw a source and a target from two mixtures of two Zipfian topics, with the source's true log ratios."""
    random, words = np.random.default_rng(0), np.array([a + b for a in "abcdefghij" for b in "klmnopqrst"])
    zipf = 1 / np.arange(1, len(words) + 1) ** 0.8
    one, other = (random.permutation(zipf / zipf.sum()) for _ in range(2))
    p, q = 0.65 * one + 0.35 * other, 0.35 * one + 0.65 * other
    source, target = (
        [random.choice(len(words), random.integers(8, 25), p=x) for _ in range(sentences)] for x in (p, q)
    )
    texts = ([words[each].tolist() for each in text] for text in (source, target))
    return *texts, [np.log(q / p)[each].sum() for each in source]


def domain_of(sentence: parsuite.Sentence) -> str:
    return next(each[12:].partition("-")[0] for each in sentence.comments if each.startswith("# sent_id = "))


def report_quality() -> None:
    source, target, truth = shifted_texts(2_000)
    for method in ("classifier", "lsi", "kmm", "kliep"):
        found = parsuite.weights(source, target=target, method=method).weights
        print(f"{method}: rank correlation {spearmanr(found, truth).statistic:.2f}")
    mix, pool = parsuite.read("ewt:test"), parsuite.read("ewt:train")
    mixed, pooled = (np.array([domain_of(sentence) for sentence in each]) for each in (mix, pool))
    targets = {domain: pool.select(np.flatnonzero(pooled == domain)) for domain in DOMAINS}
    for method in ("ppl", "ppl-ratio", "classifier"):
        for context in (0.5, 0):
            found = (parsuite.weights(mix, target=each, method=method, context=context) for each in targets.values())
            areas = [roc_auc_score(mixed == domain, each.weights) for domain, each in zip(DOMAINS, found, strict=True)]
            print(f"{method}, context {context}: AUC", *(f"{area:.2f}" for area in areas), f"mean {np.mean(areas):.2f}")


def report_costs(texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("source", "target")]
        # In another process, as a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, "--prepare", *files, *texts], check=True)
        for method in WEIGHTERS:
            start, command = time.perf_counter(), ["weights", files[0], "--target", files[1], "--method", method]
            process = subprocess.Popen([sys.executable, "-m", "parsuite", *command], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            print(
                f"{method}: {time.perf_counter() - start:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"
                + " FAILED" * bool(status)
            )


def prepare(source: str, target: str, *texts: str) -> None:
    corpus = parsuite.read(texts)
    parsuite.train("sample:train", parser="none", features=False, lemmas=False).tag(corpus[:100_000]).write(source)
    corpus[100_000:200_000].write(target)
    print(f"{len(corpus[:200_000]):,} sentences, {corpus[:200_000].word_count:,} words", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--prepare"]:
        prepare(*sys.argv[2:])
    elif sys.argv[1:]:
        report_costs(sys.argv[1:])
    else:
        report_quality()
