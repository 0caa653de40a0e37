"""A first run, on the sample corpus."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from parsuite.api.comparing import compare
from parsuite.api.corpora import read
from parsuite.api.forecasts import forecast
from parsuite.api.scoring import evaluate
from parsuite.api.shifts import shift
from parsuite.api.training import adapt, train
from parsuite.base.files import PathLike, check_writable, make_folder
from parsuite.base.guard import refuse_foreign_folder
from parsuite.base.results import Cell, Result, Table, presented
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.domains import find_domains
from parsuite.eval.compare.comparison import Comparison
from parsuite.eval.scores import Evaluation
from parsuite.report.page import write_report

_log = logging.getLogger(__name__)
_TITLE = "parsuite demo: a tiny, model-labelled sample"
_SOURCE_DOMAINS, _TARGET_DOMAINS = ("email", "fiction", "news"), ("forum", "recipes", "reviews")


@dataclass(frozen=True, repr=False)
class Demo(Result):
    """The adapted model's `scores`, the `comparison` with the plain one, and the path of the `report`."""

    scores: Evaluation
    comparison: Comparison
    report: str

    def to_dict(self) -> dict[str, Any]:
        return {**self.scores.to_dict(), "comparison": self.comparison.to_dict(), "report": self.report}

    def _tables(self) -> list[Table]:
        weighted, adapted = (self.comparison.systems[name].domains for name in ("weighted", "adapted"))
        rows: list[list[Cell]] = [
            [name, "target" if name in _TARGET_DOMAINS else "source", each.baseline, weighted[name].system, each.system]
            for name, each in adapted.items()
        ]
        title = "LAS: the share of words with the right head and relation, in %"
        scores = [replace(table, title="The adapted model") for table in presented(self.scores).tables]
        return [*scores, Table(["domain", "is a", "plain", "weighted", "adapted"], rows, title)]

    def _notes(self) -> list[str]:
        return [
            f"The plain model learnt from the sample's {_listed(_SOURCE_DOMAINS)}.",
            f"The adapted one also had a few annotated sentences of {_listed(_TARGET_DOMAINS)}, and some raw text.",
            "The weighted one had the raw text alone, to weigh its treebank by.",
            "The sample is tiny and model-labelled: these scores show the workflow, not parsuite's accuracy.",
        ]

    def _conclusions(self) -> list[str]:
        return [
            *presented(self.comparison).conclusions,
            f"The full report is in {self.report}.",
            "Next, for a real run: `parsuite parse en YOUR-TEXT` trains an English model once, in a few minutes, and "
            "parses your text. The README shows how to adapt one.",
        ]


def demo(folder: PathLike = "demo-output", *, seed: int = 0, jobs: int | None = None) -> Demo:
    """Train on three of the sample's domains, adapt to the other three, and report on all six in `folder`.

    Args:
        seed: Fixes whatever is random.
        jobs: How many cores to use; by default all, up to 8.
    """
    report = Path(folder, "report.html")
    is_own = report.is_file() and _TITLE.encode() in report.read_bytes()
    refuse_foreign_folder(Path(folder), is_own=is_own, holding="earlier demo")
    folder = make_folder(folder)
    check_writable(folder / "model.parsuite")
    treebank, annotated = _part("sample:train", _SOURCE_DOMAINS), _part("sample:dev", _TARGET_DOMAINS)
    models = {
        "plain": train(treebank, seed=seed, jobs=jobs),
        "weighted": train(treebank, target="sample:raw", weights="ppl", seed=seed, jobs=jobs),
        "adapted": adapt(treebank, target="sample:raw", annotated=annotated, effort="low", seed=seed, jobs=jobs),
    }
    models["adapted"].save(folder / "model.parsuite")
    parsed = folder / "parsed.conllu"
    outputs = {"plain": folder / "plain.conllu", "weighted": folder / "weighted.conllu", "adapted": parsed}
    for name, model in models.items():
        model.parse_file("sample:test", outputs[name], jobs=jobs)
    scores = evaluate("sample:test", parsed, domains=True)
    comparison = compare("sample:test", outputs, domains=True, seed=seed)
    expected = forecast(models["adapted"], "sample:test", domains=True, suggest=0, jobs=jobs)
    distances = shift(treebank, "sample:test", system=parsed)
    write_report([comparison, scores, expected, distances], report, title=_TITLE)
    _log.info("Wrote the model, the parses and the report to %s.", folder)
    return Demo(scores, comparison, str(report))


def _part(name: str, domains: Sequence[str]) -> Corpus:
    corpus = read(name)
    groups = find_domains(sentences_of(corpus).frames).groups()
    return corpus.select(np.concatenate([groups[each] for each in domains]))


def _listed(domains: Sequence[str]) -> str:
    return f"{', '.join(domains[:-1])} and {domains[-1]}"
