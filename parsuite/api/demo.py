"""A first run, on the sample corpus."""

import logging
from dataclasses import dataclass, replace
from typing import Any

from parsuite.api.comparing import compare
from parsuite.api.forecasts import forecast
from parsuite.api.scoring import evaluate
from parsuite.api.shifts import shift
from parsuite.api.training import adapt, train
from parsuite.eval.comparison import Comparison
from parsuite.eval.scores import Evaluation
from parsuite.files import PathLike, check_writable, make_folder
from parsuite.report.page import write_report
from parsuite.tables import Result, Table

_log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Demo(Result):
    """The adapted model's `scores`, the `comparison` with the plain one, and the path of the `report`."""

    scores: Evaluation
    comparison: Comparison
    report: str

    def to_dict(self) -> dict[str, Any]:
        return {**self.scores.to_dict(), "comparison": self.comparison.to_dict(), "report": self.report}

    def _tables(self) -> list[Table]:
        return [replace(table, title="The adapted model") for table in self.scores._tables()]

    def _notes(self) -> list[str]:
        return [
            "Three models were trained: plain, weighted towards the sample's raw text, and adapted to it.",
            "The sample is tiny and model-labelled: these scores show the workflow, not parsuite's accuracy.",
            "Its raw text is far too short for adapting to help: that takes many thousands of words.",
        ]

    def _conclusions(self) -> list[str]:
        return [*self.comparison._conclusions(), f"The full report is in {self.report}."]


def demo(folder: PathLike = "demo-output", *, seed: int = 0, jobs: int | None = None) -> Demo:
    """Train on the sample with and without its raw text, parse its test part, and report on that in `folder`."""
    folder = make_folder(folder)
    check_writable(folder / "model.parsuite")
    models = {
        "plain": train("sample:train", seed=seed, jobs=jobs),
        "weighted": train("sample:train", target="sample:raw", weights="ppl", seed=seed, jobs=jobs),
        "adapted": adapt("sample:train", target="sample:raw", effort="low", seed=seed, jobs=jobs),
    }
    models["adapted"].save(folder / "model.parsuite")
    parsed, report = folder / "parsed.conllu", folder / "report.html"
    outputs = {"plain": folder / "plain.conllu", "weighted": folder / "weighted.conllu", "adapted": parsed}
    for name, model in models.items():
        model.parse_file("sample:test", outputs[name], jobs=jobs)
    scores = evaluate("sample:test", parsed, domains=True)
    comparison = compare("sample:test", outputs, domains=True, seed=seed)
    expected = forecast(models["adapted"], "sample:test", domains=True, suggest=0, jobs=jobs)
    distances = shift("sample:train", "sample:test", system=parsed)
    write_report(
        [comparison, scores, expected, distances], report, title="parsuite demo: a tiny, model-labelled sample"
    )
    _log.info("Wrote the model, the parses and the report to %s.", folder)
    return Demo(scores, comparison, str(report))
