"""A first run, on the sample corpus."""

import logging

from parsuite.api.models import train
from parsuite.api.scoring import evaluate
from parsuite.eval.scores import Evaluation
from parsuite.files import PathLike, check_writable, make_folder

_log = logging.getLogger(__name__)


def demo(folder: PathLike = "demo-output", *, seed: int = 0, jobs: int | None = None) -> Evaluation:
    """Train on the sample with weights, parse its test part into `folder`, and score that by domain."""
    folder = make_folder(folder)
    check_writable(folder / "model.parsuite")
    model = train("sample:train", target="sample:raw", weights="ppl", seed=seed, jobs=jobs)
    model.save(folder / "model.parsuite")
    model.parse_file("sample:test", folder / "parsed.conllu", jobs=jobs)
    _log.info("Wrote model.parsuite and parsed.conllu to %s.", folder)
    _log.info("The sample is tiny and model-labelled: these scores show the workflow, not parsuite's accuracy.")
    return evaluate("sample:test", folder / "parsed.conllu", domains=True)
