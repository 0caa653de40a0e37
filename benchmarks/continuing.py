"""Go on training a model of GUM on a few random sentences of EWT, and score it on both.

python benchmarks/continuing.py GUM.parsuite
"""

import sys

import numpy as np

import parsuite


def main(path: str) -> None:
    source, pool = parsuite.load(path), parsuite.read("ewt:train")
    order = np.random.default_rng(0).permutation(len(pool))
    for size in (0, 50, 200, 1_000):
        model = parsuite.train(pool.select(np.sort(order[:size])), from_model=source) if size else source
        scores = (parsuite.evaluate(name, model=model).overall for name in ("ewt:test", "gum:test"))
        print(f"| {size:,} |", *(f"{each.upos:.2f} | {each.las:.2f} |" for each in scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
