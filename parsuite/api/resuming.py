"""Training straight into a file, with the finished steps kept beside it until the end."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from parsuite.api.training import keeps_steps, run_command
from parsuite.base.files import CHECKPOINT_SUFFIX, is_stream, remove_part_files
from parsuite.corpus.sources import Source
from parsuite.model.registry import kind_in
from parsuite.model.trained import TrainedModel


def train_into(output: str, command: str, source: "Source | None", options: Mapping[str, Any]) -> TrainedModel:
    """If the run is stopped, the same call goes on from the steps in `OUTPUT.steps`."""
    steps = None if "checkpoints" in options or is_stream(output) else Path(output + ".steps")
    try:
        model = run_command(command, source, options, progress=True, steps=steps)
        model.save(output)
        if steps and keeps_steps(command, kind_in(model.settings.get("members", [model.settings])[0])):
            for path in steps.glob(f"*{CHECKPOINT_SUFFIX}"):
                path.unlink()
            remove_part_files(steps)
    finally:
        if steps:
            with suppress(OSError):  # it holds steps to resume from
                steps.rmdir()
    return model
