"""A first run, on the sample corpus."""

import logging
from dataclasses import dataclass
from typing import Any

from parsuite.api.comparing import compare
from parsuite.api.models import train
from parsuite.api.scoring import evaluate
from parsuite.api.shifts import shift
from parsuite.eval.comparison import Comparison
from parsuite.eval.scores import Evaluation
from parsuite.files import PathLike, check_writable, make_folder
from parsuite.report.page import write_report
from parsuite.tables import Result, Table

_log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Demo(Result):
    """The weighted model's `scores`, its `comparison` with the plain one, and the path of the `report`."""

    scores: Evaluation
    comparison: Comparison
    report: str

    def to_dict(self) -> dict[str, Any]:
        return {**self.scores.to_dict(), "comparison": self.comparison.to_dict(), "report": self.report}

    def _tables(self) -> list[Table]:
        return self.scores._tables()

    def _notes(self) -> list[str]:
        return ["The sample is tiny and model-labelled: these scores show the workflow, not parsuite's accuracy."]

    def _conclusions(self) -> list[str]:
        return [self.comparison.verdict, f"The full report is in {self.report}."]


def demo(folder: PathLike = "demo-output", *, seed: int = 0, jobs: int | None = None) -> Demo:
    """Train on the sample with and without weights, parse its test part, and report on both in `folder`."""
    folder = make_folder(folder)
    check_writable(folder / "model.parsuite")
    model = train("sample:train", target="sample:raw", weights="ppl", seed=seed, jobs=jobs)
    model.save(folder / "model.parsuite")
    parsed, plain, report = folder / "parsed.conllu", folder / "plain.conllu", folder / "report.html"
    model.parse_file("sample:test", parsed, jobs=jobs)
    train("sample:train", seed=seed, jobs=jobs).parse_file("sample:test", plain, jobs=jobs)
    scores = evaluate("sample:test", parsed, domains=True)
    comparison = compare("sample:test", plain, {"weighted": parsed}, domains=True, seed=seed)
    distances = shift("sample:train", "sample:test", system=parsed)
    write_report([comparison, scores, distances], report, title="parsuite demo: a tiny, model-labelled sample")
    _log.info("Wrote the model, the parses and the report to %s.", folder)
    return Demo(scores, comparison, str(report))
