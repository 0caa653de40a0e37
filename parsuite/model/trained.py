"""A trained model as the rest of parsuite passes it around. `Model` is its public face."""

import copy
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from parsuite.base.files import PathOrFile
from parsuite.corpus.sentences import Sentences
from parsuite.learn.templates import HASH_VERSION
from parsuite.model.annotation_record import AnnotationRecord
from parsuite.model.appraisal import OF_CONFIDENCE, Appraisal, Corrections
from parsuite.model.archive import FORMAT_VERSION, write_archive
from parsuite.model.info import CROSS_VALIDATION, ModelInfo
from parsuite.model.kinds.ensemble import Ensemble
from parsuite.model.predictor import Predictor
from parsuite.model.profile import MOST_OVERLAP, words_as_seen
from parsuite.model.sharing.provenance import joined_provenance
from parsuite.version import __version__

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A predictor, with the `settings` that made it and what is known of its `data`. The versions are its file's."""

    predictor: Predictor
    settings: dict[str, Any]
    data: dict[str, Any]
    parsuite_version: str = __version__
    format_version: int = FORMAT_VERSION

    @property
    def info(self) -> ModelInfo:
        settings, data = copy.deepcopy((self.settings, self.data))
        return ModelInfo(self.format_version, self.parsuite_version, self.predictor.columns, settings, data)

    @property
    def corrections(self) -> Corrections:
        return Corrections.among(self.data)

    def on(self, device: str) -> "TrainedModel":
        return replace(self, predictor=self.predictor.on(device))

    def noting(self, *, settings: Mapping[str, Any] = {}, data: Mapping[str, Any] = {}) -> "TrainedModel":
        """Return the same model, with more said about it."""
        return replace(self, settings={**self.settings, **settings}, data={**self.data, **data})

    def with_parts(self, new_parts: Callable[[Any], dict[str, Any]]) -> "TrainedModel":
        """Replace some parts of a model of any kind, or of each of its members."""

        def changed(predictor: Any) -> Predictor:
            if hasattr(predictor, "members"):
                return replace(predictor, members=tuple(map(changed, predictor.members)))
            return replace(predictor, **new_parts(predictor))

        return replace(self, predictor=changed(self.predictor))

    def save(self, path: PathOrFile) -> None:
        about = {"parsuite_version": self.parsuite_version, "settings": self.settings, "data": self.data}
        write_archive(path, {"hash_version": HASH_VERSION, **about, **self.predictor.state()})

    def warn_if_trained_on(self, gold: Sentences, name: str) -> None:
        if self.predictor.delexicalized:  # tags alone recur by chance
            return
        overlap = self.predictor.profile.overlap(words_as_seen(gold), gold.offsets)
        if overlap > MOST_OVERLAP:
            _log.warning(
                "The model was trained on %.0f %% of %s, so its scores there are too high.", 100 * overlap, name
            )


def joined_models(members: Sequence[TrainedModel], weights: Sequence[float] | None = None) -> TrainedModel:
    """Return the ensemble of these models, or the only one as it is."""
    first = members[0]
    if len(members) == 1:
        return first
    votes = list(weights or [1.0] * len(members))
    settings = {"kind": "ensemble", "parser": "ensemble", "votes": votes}
    data = {key: value for key, value in first.data.items() if not key.startswith("dev_") and key not in OF_CONFIDENCE}
    facts = [member.data for member in members]
    data |= joined_provenance(facts)
    data.pop(CROSS_VALIDATION, None)
    data |= Corrections.of_ensemble(facts, votes).state()
    if appraisal := Appraisal.of_ensemble(facts, votes):
        data |= appraisal.state()
    if record := AnnotationRecord.of_ensemble(facts):
        data |= record.state()
    return TrainedModel(
        Ensemble.of([member.predictor for member in members], votes),
        settings | {"members": [member.settings for member in members]},
        data | {"members": facts},
    )
