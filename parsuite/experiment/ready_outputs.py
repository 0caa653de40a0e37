"""Other systems' outputs as a method of a study."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.base.messages import counted, excerpt, suggestion
from parsuite.errors import InputError
from parsuite.eval.alignment import align
from parsuite.experiment.data import Data
from parsuite.experiment.jobs import Job
from parsuite.experiment.schemas import OutputsSchema, ReachSchema
from parsuite.experiment.study_files import StudyFiles
from parsuite.experiment.validation import Place


@dataclass(frozen=True)
class ReadyOutputs:
    """`runs` has each target's outputs, by seed."""

    reach: ReachSchema
    place: Place
    runs: Mapping[str, Mapping[int, Data]]

    def jobs(self, target: str, test: Data) -> dict[int, Job]:
        """Return the jobs that copy the outputs into the study's folder. A misfit is noted as a fault."""
        jobs = {}
        for seed, output in self.runs[target].items():
            with (self.place / "outputs").noting_faults():
                jobs[seed] = output.copy_of(_covering(output, test))
        return jobs


def read_outputs(place: Place, table: Any, files: StudyFiles, targets: Collection[str]) -> ReadyOutputs:
    """The value of `outputs` is one output, a list with one for each seed, or a table of those by target."""
    checked = place.checked(OutputsSchema, table)
    given, here = checked.outputs, place / "outputs"
    is_by_target = isinstance(given, dict) and ("files" not in given or "files" in targets)
    runs = {}
    for target, value in given.items() if is_by_target else ((name, given) for name in checked.targets or targets):
        if is_by_target and target not in targets:
            here.fault(f"there is no target {excerpt(target)}. {suggestion(target, targets)}")
        outputs = [files.treebank(here, each) for each in (value if isinstance(value, list) else [value])]
        seeds = checked.seeds or range(len(outputs))
        if not outputs or len(seeds) != len(outputs):
            here.fault(f"it has {counted(len(outputs), 'output')}. Give one for each seed.")
        elif all(outputs) and len(set(outputs)) < len(outputs):
            here.fault("it has one file twice. Give each seed's own output.")
        runs[target] = {seed: each for seed, each in zip(seeds, outputs, strict=False) if each}
    return ReadyOutputs(checked, place, runs)


def _covering(output: Data, test: Data) -> Longs:
    """Return the output's sentences that the target has chosen. It may be of those alone, or of the whole file."""
    found = output.sentences
    try:
        align(test.sentences, found)
    except InputError:
        if len(test.chosen) == len(test.whole):
            raise
    else:
        return output.chosen
    is_chosen = np.isin(align(test.whole, found).homes, test.chosen)
    words = np.add.reduceat(is_chosen, found.offsets[:-1], dtype=np.int64)
    if len(straddling := np.flatnonzero((words > 0) & (words < found.lengths))):
        raise InputError(
            f"{found.place(int(found.offsets[straddling[0]]))}: only a part of this sentence is in the target. "
            "Give an output of the target's sentences alone."
        )
    return output.chosen[words > 0]
