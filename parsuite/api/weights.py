"""Weights for a treebank's sentences."""

from dataclasses import asdict, replace
from typing import Unpack

from parsuite.adapt.weights.report import SentenceWeights, shaped_weights
from parsuite.adapt.weights.sentences import SentenceWeighter
from parsuite.api.inputs.unlabelled import read_unlabelled
from parsuite.api.specification import WeightsSpecification
from parsuite.base import keywords
from parsuite.base.options import takes
from parsuite.corpus.reading import Reader
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.corpus.tables.texts import TextColumns
from parsuite.model.kinds.hyperparameters import segmenter_hyperparameters
from parsuite.model.registry import KINDS
from parsuite.model.settings import ModelSettings
from parsuite.segment.training import LazySegmenter


@takes(WeightsSpecification.options())
def weights(source: Source, **options: Unpack[keywords.WeightsKeywords]) -> SentenceWeights:
    """Weigh each sentence of a treebank by how much it resembles the `target` text, as `train` would.

    Only the target's word forms are read and, with `target_tags`, its UPOS. `input_format` is the target's.

    Args:
        source: The treebank whose sentences are weighed.
    """
    wanted = WeightsSpecification.from_keywords(options)
    seed, weighter, reader = wanted.seed, wanted.weighter, Reader(**asdict(wanted.reading))
    columns = TextColumns.of(wanted.text_column, quoting=wanted.quoting)
    treebank = text = read_non_empty(source, replace(reader, input_format="auto"))
    if wanted.target is not None:
        usual = ModelSettings.for_training({"seed": seed})
        segmenter = LazySegmenter(treebank, KINDS[usual.kind].segmenter, segmenter_hyperparameters(usual))
        text = read_unlabelled(
            wanted.target, replace(reader, segmenter=segmenter, columns=columns), seed, tags=weighter.target_tags
        )
    weighing = SentenceWeighter.of(treebank, text, weighter, seed, reader.encoding)
    weighing.say_what_to_expect()
    raw = weighing.weigh(wanted.method)
    settings = {"method": wanted.method, **asdict(wanted.shaping), "context": weighter.context, "rank": weighter.rank}
    return shaped_weights(treebank, raw, wanted.shaping, settings | {"seed": seed})
