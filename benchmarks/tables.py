"""Measure one short sentence a call, and many short texts from CSV to Parquet beside the same words as plain text.

python benchmarks/tables.py MODEL... [--rows N] [--udpipe MODEL.udpipe]
"""

import argparse
import csv
import importlib.util
import os
import tempfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from timing import best_times, command, use_one_core

import parsuite
from parsuite.corpus.corpus import sentences_of

CALLS = 200


def report_tables(model: str, texts: list[str], rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain, table, words = (Path(folder, name) for name in ("texts.txt", "texts.csv", "words.parquet"))
        plain.write_text("\n\n".join(islice(cycle(texts), rows)), "utf-8")
        print(
            f"{rows:,} texts as plain text: {command('parsuite', 'parse', model, plain, '--jobs', 1, '-o', os.devnull)}"
        )
        for count in (rows, 10 * rows):
            with table.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("id", "body"), *enumerate(islice(cycle(texts), count))])
            columns = "--text-column", "body", "--id-column", "id"
            cost = command("parsuite", "parse", model, table, *columns, "--jobs", 1, "-o", words)
            print(f"{count:,} texts from CSV to Parquet: {cost}")


def report_calls(parsers: dict[str, Callable[[str], object]], sentences: list[str]) -> None:
    runs = {name: lambda parse=parse: list(map(parse, sentences)) for name, parse in parsers.items()}
    for name, seconds in best_times(runs).items():
        print(f"{name}: {1000 * seconds / len(sentences):.2f} ms for one short sentence")


def peers(udpipe_model: str | None) -> dict[str, Callable[[str], object]]:
    if importlib.util.find_spec("en_core_web_sm"):
        return {"spaCy, en_core_web_sm": importlib.import_module("en_core_web_sm").load(exclude=["ner"])}
    if not udpipe_model:
        return {}
    from ufal import udpipe

    model, usual = udpipe.Model.load(udpipe_model), udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "horizontal", usual, usual, "conllu")
    return {"UDPipe 1, given the tokens": lambda text, keep_alive=model: pipeline.process(text)}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("models", nargs="+")
    options.add_argument("--rows", type=int, default=100_000)
    options.add_argument("--udpipe")
    arguments = options.parse_args()
    corpus = parsuite.read("ewt:train")
    texts = [frame.comment("text") for frame in sentences_of(corpus).frames]
    use_one_core()
    if arguments.rows:  # first, as a child's peak of memory is never below this process's
        report_tables(arguments.models[0], texts, arguments.rows)
    ours = {Path(path).name: parsuite.load(path).parse_text for path in arguments.models}
    report_calls(ours | peers(arguments.udpipe), [text for text in texts if 6 <= len(text.split()) <= 12][:CALLS])


if __name__ == "__main__":
    main()
