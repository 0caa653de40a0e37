"""A kind of model that the package knows nothing of: a word gets its commonest tag, and the next word as its head."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from parsuite.corpus.column import Column
from parsuite.model.prediction import Prediction
from parsuite.model.profile import Profile
from parsuite.model.registry import Kind
from parsuite.segment.registry import restore_segmenter, segmenter_state

ROW = Kind(
    "tests.model.baseline_kind:Baseline", "tests.model.baseline_kind:train", unsupported={"adapt": "Use another kind."}
)


@dataclass(frozen=True)
class Baseline:
    segmenter: object
    profile: Profile
    tags: dict
    columns = ("upos", "head", "deprel")
    delexicalized = uses_torch = False
    constraints = None

    def on(self, device):
        return self

    def knows(self, forms):
        return forms.compute(self.tags.__contains__, np.bool_)

    def labels(self, column):
        return {"upos": set(self.tags.values()), "deprel": {"dep", "root"}}.get(column, set())

    def predict(self, sentences, request):
        cells = {"upos": sentences["form"].map(lambda form: self.tags.get(form, "UNSEEN"))}
        confidences = {"upos": np.where(self.knows(sentences["form"]), 0.9, 0.1)}
        heads = None
        if request.parse:
            heads = (sentences.word_ids() + 1).astype(np.int32)
            heads[sentences.offsets[1:] - 1] = 0
            cells["deprel"] = Column(("dep", "root"), (heads == 0).astype(np.int32))
            confidences |= {"head": np.full(len(heads), 0.3), "arc": np.full(len(heads), 0.02)}
        return Prediction(cells, heads, confidences if request.confidence else {})

    def state(self):
        parts = {"segmenter": segmenter_state(self.segmenter), "profile": self.profile.state()}
        return {"kind": "baseline", "tags": self.tags, **parts}

    @classmethod
    def restore(cls, state):
        return cls(restore_segmenter(state["segmenter"]), Profile.restore(state["profile"]), state["tags"])


def train(data, settings, run):
    pairs = Counter(zip(data.sentences.strings("form"), data.sentences.strings("upos"), strict=True))
    tags = {form: tag for (form, tag), _ in reversed(pairs.most_common()) if tag != "_"}
    profile = data.profile(np.arange(len(data.sentences)) < data.own, run.start)
    return Baseline(run.segmenter, profile, (run.start.tags if run.start else {}) | tags)
