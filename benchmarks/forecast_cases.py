"""The cases on which forecasts are fitted and judged: one model of experiments/forecasts.toml on one domain."""

import pickle
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import parsuite
from parsuite.base.arrays import items_of
from parsuite.corpus.domains import find_domains
from parsuite.corpus.named.catalogue import files_named
from parsuite.corpus.sentences import Sentences
from parsuite.eval.counts import tally
from parsuite.experiment.data import Data
from parsuite.experiment.design import Design, read_design
from parsuite.experiment.studies import train_method
from parsuite.forecast.evidence import Evidence, ParsedText
from parsuite.forecast.known_scores import Scored, recorded_scores
from parsuite.model.handle import trained_of
from parsuite.model.trained import TrainedModel

STUDY = Path(__file__).parent.parent / "experiments" / "forecasts.toml"
TABLES = tomllib.loads(STUDY.read_text("utf-8"))
PLAIN = "plain"
DEV_FILES = {
    "web": "ewt:dev",
    "flights": "en_atis:dev",
    "medical": "fr_sequoia:dev",
    "european": "pt_bosque:dev",
    "hungarian": "hu_szeged:dev",
    "from-gum": "ewt:dev",
    "from-ewt": "gum:dev",
    "from-news": "gum:dev",
    "from-conversation": "ewt:dev",
    "vietnamese": "vi_vtb:dev",
}
FEWEST_WORDS = 1000


class Case(NamedTuple):
    """`differs` marks the words on which the model and the plain one differ, as LAS sees them."""

    target: str
    method: str
    text: str  # unlabelled, dev or test
    domain: str
    evidence: Evidence
    scored: Scored
    errors: dict[str, float]
    clustering: dict[str, float]
    differs: np.ndarray


def cases_in(folder: Path) -> list[Case]:
    """The models are trained if the folder lacks them, and the cases are kept there."""
    cases = []
    for target in TABLES["targets"]:
        if not (kept := folder / f"{target}.cases").exists():
            kept.write_bytes(pickle.dumps(list(_cases_of(target, folder))))
        cases += pickle.loads(kept.read_bytes())
    return cases


def _cases_of(target: str, folder: Path) -> Iterator[Case]:
    texts = {name: text for name, text in TABLES["targets"][target].items() if name in ("unlabelled", "test")}
    texts |= {"dev": DEV_FILES[target]} if target in DEV_FILES else {}
    methods = [name for name, method in TABLES["methods"].items() if target in method.get("targets", [target])]
    models = {method: _model(target, method, folder) for method in methods}
    for name, text in texts.items():
        gold = _read(text)
        plain = ParsedText.of(models[PLAIN], gold, None)
        for method, model in models.items():
            yield from cases_on(gold, model, plain, (target, method, name))


@cache
def _design() -> Design:
    return read_design(STUDY)


def _model(target: str, method: str, folder: Path) -> TrainedModel:
    first, *others = train_method(_design(), folder, method, target=target)
    return trained_of(parsuite.ensemble([first, *others]) if others else parsuite.load(first))


def _read(corpus: str | dict[str, Any]) -> Sentences:
    table = {"files": corpus} if isinstance(corpus, str) else dict(corpus)
    domain = (table.pop("domain"),) if "domain" in table else ()
    return Data(tuple(files_named(table.pop("files"))), domain=domain, **table).sentences


def cases_on(gold: Sentences, model: TrainedModel, plain: ParsedText, names: tuple[str, str, str]) -> Iterator[Case]:
    parsed = ParsedText.of(model, gold, None)
    counts, differs = tally(gold, parsed.sentences).counts, parsed.differs_from(plain, "las")
    domains = find_domains(gold.frames).groups()
    domains = {name: members for name, members in domains.items() if gold.lengths[members].sum() >= FEWEST_WORDS}
    for domain, members in domains.items() or [("all", np.arange(len(gold)))]:
        errors, clustering = {}, {}
        for metric in ("las", "upos"):
            right, words, _ = counts[metric][members].T
            surprises = right - np.add.reduceat(parsed.confidences[metric], gold.offsets[:-1])[members]
            surprises -= surprises.sum() * words / words.sum()
            errors[metric] = share = 1 - right.sum() / words.sum()
            clustering[metric] = (surprises**2).sum() / (words.sum() * share * (1 - share))
        scored, words = dict(recorded_scores(model, parsed)), items_of(gold.offsets, members)
        yield Case(*names, domain, parsed.evidence(members), scored, errors, clustering, differs[words])
