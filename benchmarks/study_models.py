"""The models of the study experiments/models.toml. Each is trained when first needed, and then kept."""

import tomllib
from pathlib import Path
from typing import Any

import parsuite
from parsuite.experiment.design import read_design
from parsuite.experiment.studies import train_method

STUDY = Path(__file__).parent.parent / "experiments" / "models.toml"
TABLES = tomllib.loads(STUDY.read_text("utf-8"))
NAMES = [name for name, method in TABLES["methods"].items() if "targets" in method]


def model_named(name: str, folder: Path, jobs: int | None = None) -> parsuite.Model:
    first, *others = train_method(read_design(STUDY), folder, name, jobs)
    return parsuite.ensemble([first, *others]) if others else parsuite.load(first)


def treebank_of(name: str) -> dict[str, Any]:
    method = TABLES["methods"][name]
    return _as_table(TABLES["sources"][method.get("sources") or TABLES["targets"][method["targets"]]["sources"]])


def text_adapted_to(name: str) -> dict[str, Any] | None:
    method = TABLES["methods"][name]
    return _as_table(TABLES["targets"][method["targets"]]["unlabelled"]) if "command" in method else None


def _as_table(corpus: str | dict[str, Any]) -> dict[str, Any]:
    return {"files": corpus} if isinstance(corpus, str) else corpus
