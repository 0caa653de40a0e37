"""Score the noun phrases of each model's parses against those of the gold trees, with gold tokens.

python benchmarks/noun_phrases.py CORPUS MODEL...
"""

import sys

import parsuite


def phrases(corpus: parsuite.Corpus) -> set[tuple[int, int, int]]:
    return {
        (number, phrase.words[0].id, phrase.words[-1].id)
        for number, sentence in enumerate(corpus)
        for phrase in sentence.noun_phrases
    }


def main(corpus: str, *models: str) -> None:
    gold = parsuite.read(corpus)
    for name in models:
        parsed = parsuite.load(name).parse(gold)
        expected, found = phrases(gold), phrases(parsed)
        score = 200 * len(expected & found) / (len(expected) + len(found))
        print(f"{name}: F1 {score:.1f}, with LAS {parsuite.evaluate(gold, parsed).overall.las:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
