"""Fine-tuning an encoder together with its output layers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from parsuite.base.arrays import Array, Floats, Longs, batch_bounds, first_to_reach, offsets_of
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.neural.devices import choose_device, low_precision, repeatable, torch_work
from parsuite.neural.learner import Learner
from parsuite.neural.loss import Loss
from parsuite.neural.outputs import Boundaries
from parsuite.neural.scorer import Scorer, linear
from parsuite.neural.transformer.boundaries import boundary_loss, boundary_odds
from parsuite.neural.transformer.eight_bit import input_statistics
from parsuite.neural.transformer.encoder import Encoder, words_among
from parsuite.neural.transformer.raw_windows import RawText
from parsuite.neural.transformer.weights import EMBEDDINGS, TransformerWeights

_BATCH_SUBWORDS, _ROW_MULTIPLE = 400, 16
_OUTPUT_RATE = 3e-3
_ENCODER_RATE, _USUAL_WIDTH = 1.5e-4, 768  # a narrower encoder gets a higher rate
_LAYER_DECAY = 0.9  # each layer learns this much more slowly than the one above it
_DROPOUT = 0.1  # of the word vectors
_BOUNDARY_WEIGHT = 4.0  # most boundaries are easy, so that their loss is small beside that of parsing
_MEASURED_BATCHES = 10


@dataclass(frozen=True, kw_only=True)
class FineTuning:
    """The shares scale the learning rates. A run that is killed resumes from its `checkpoint` file."""

    epochs: int
    encoder_share: float
    output_share: float
    seed: int
    device: str
    threads: int
    checkpoint: Path | None


def fine_tune(
    network: TransformerWeights, sentences: Sentences, weights: Floats, lessons: Sequence[Boundaries], plan: FineTuning
) -> TransformerWeights:
    """Learn from whatever is annotated, and to segment from the `lessons`. A sentence's loss counts by its weight."""
    raw = _RawLessons.of(lessons, network) if lessons else None
    batches = _batches(network, sentences, raw, plan)
    with torch_work(plan.threads), repeatable(choose_device(plan.device)):
        learner = _FineTuner(network, sentences, weights, raw, plan)
        learner.run(batches, plan.seed, plan.checkpoint)
        examples = np.concatenate(batches[-_MEASURED_BATCHES:])
        return learner.trained(
            examples[examples < len(sentences)] if (examples < len(sentences)).any() else np.arange(1)
        )


class _RawLessons(NamedTuple):
    """All lessons as one text. `shares` has, for each lesson, the numbers of its windows and how much of it to read."""

    text: RawText
    truth: Array
    shares: list[tuple[Longs, float]]

    @classmethod
    def of(cls, lessons: Sequence[Boundaries], network: TransformerWeights) -> "_RawLessons":
        """A lesson's truth has room for a blank line after its text."""
        text = RawText.of("\n\n".join(lesson.text for lesson in lessons), network.subwords, network.architecture.window)
        starts = text.places[[min(window.first, len(text.places) - 1) for window in text.windows]]
        owners = offsets_of([len(lesson.truth) for lesson in lessons]).searchsorted(starts, side="right") - 1
        shares = [(np.flatnonzero(owners == at), lesson.share) for at, lesson in enumerate(lessons)]
        return cls(text, np.concatenate([lesson.truth for lesson in lessons])[text.places], shares)

    @property
    def sizes(self) -> Longs:
        return np.array([window.end - window.start for window in self.text.windows])

    def drawn(self, subwords: int, random: np.random.Generator) -> Longs:
        """Return each lesson's share of so many subwords, as windows. None comes twice until all have come."""
        sizes = self.sizes
        drawn = []
        for windows, share in self.shares:
            rounds = int(share * subwords / sizes[windows].sum()) + 1
            order = np.concatenate([random.permutation(windows) for _ in range(rounds)])
            drawn.append(first_to_reach(order, sizes, share * subwords))
        return np.concatenate(drawn)


def _batches(
    network: TransformerWeights, sentences: Sentences, raw: _RawLessons | None, plan: FineTuning
) -> list[Longs]:
    """Return the examples of each step: sentences, and after their numbers those of windows of raw text.

    They are drawn at random, as no padding is lost to unequal lengths.
    """
    sizes = np.diff(network.subwords.split(sentences["form"])[1][sentences.offsets])
    random = np.random.default_rng(derived_seed(plan.seed, 0))
    order = np.concatenate([random.permutation(len(sentences)) for _ in range(plan.epochs)])
    if raw:
        windows = len(sentences) + random.permutation(raw.drawn(int(sizes[order].sum()), random))
        order = np.insert(order, np.arange(len(windows)) * len(order) // len(windows), windows)
        sizes = np.append(sizes, raw.sizes)
    return [order[start:end] for start, end in batch_bounds(offsets_of(sizes[order]), _BATCH_SUBWORDS)]


def _stored(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy().astype(np.float16)


class _FineTuner(Learner):
    work = "Fine-tuning"

    def __init__(
        self,
        network: TransformerWeights,
        sentences: Sentences,
        weights: Floats,
        raw: _RawLessons | None,
        plan: FineTuning,
    ) -> None:
        device = choose_device(plan.device)
        self._network = network
        self._sentences = sentences
        self._raw = raw
        self._device = device
        self._loss = Loss(sentences, weights, network.inventory, parses=network.parses)
        self.parameters = {
            name: torch.tensor(network.weights[name], dtype=torch.float32, device=device, requires_grad=True)
            for name in network.shapes
            if name not in EMBEDDINGS
        }
        self._encoder = Encoder(network, self.parameters, partial(linear, self.parameters))
        self._scorer = Scorer(self.parameters, network.inventory)
        by_rate = defaultdict(list)
        for name, parameter in self.parameters.items():
            by_rate[self._peak_rate(name, plan)].append(parameter)
        groups = [{"params": parameters, "peak": rate} for rate, parameters in by_rate.items()]
        self.optimisers = [torch.optim.Adam(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)]

    def loss(self, batch: Longs, seed: int) -> Tensor:
        network, raw = self._network, self._raw
        count = len(self._sentences)
        chosen = batch[batch < count]
        sentences = self._sentences.select(chosen)
        windows = []
        if sentences:
            ids, offsets, firsts, lasts = network.subwords.windows(
                sentences["form"], sentences.offsets, network.architecture.window
            )
            windows.append((ids, offsets))
        reading = None
        if raw and len(chosen) < len(batch):
            reading = raw.text.reading([raw.text.windows[at] for at in batch[batch >= count] - count], network.subwords)
            windows.append((reading.ids, reading.offsets))
        states = self._encoded(windows)

        losses = []
        if sentences:
            words = words_among(states[0], firsts, lasts)
            kept = torch.from_numpy(np.random.default_rng(seed).random(words.shape, np.float32) >= _DROPOUT)
            losses.append(self._loss(self._scorer, words * kept.to(self._device) / (1 - _DROPOUT), chosen))
        if raw and reading:
            odds = boundary_odds(self.parameters, raw.text, reading, states[-1])
            losses.append(_BOUNDARY_WEIGHT * boundary_loss(odds, raw.truth[reading.characters]))
        return torch.stack(losses).sum() / _BATCH_SUBWORDS

    def _encoded(self, parts: Sequence[tuple[Longs, Longs]]) -> Sequence[Tensor]:
        """Return the states for each part's ids and offsets. One pass reads all, as a pass converts every weight."""
        sizes = [len(ids) for ids, _ in parts]
        # PyTorch compiles a product for each number of rows, so windows of one subword round that number up.
        filler = -sum(sizes) % _ROW_MULTIPLE
        ids = np.concatenate([*(ids for ids, _ in parts), np.zeros(filler, np.int64)])
        lengths = np.concatenate([*(np.diff(offsets) for _, offsets in parts), np.ones(filler, np.int64)])
        with low_precision(self._device):
            states = self._encoder.subword_vectors(ids, offsets_of(lengths))
        return states.float().split([*sizes, filler])[:-1]

    def trained(self, sample: Longs) -> TransformerWeights:
        """Return the network in the precision of its file. The `sample` of sentences gives its statistics."""
        sentences = self._sentences.select(sample)
        seen = defaultdict(list)

        def noting(name: str, inputs: Tensor) -> Tensor:
            seen[name].append(inputs)
            return linear(self.parameters, name, inputs)

        with torch.no_grad():
            replace(self._encoder, linear=noting).word_vectors(sentences["form"], sentences.offsets)
        statistics = {name: _stored(input_statistics(torch.cat(batches))) for name, batches in seen.items()}
        weights = {name: _stored(parameter) for name, parameter in self.parameters.items()}
        return replace(self._network, weights={**self._network.weights, **weights}, statistics=statistics)

    def _peak_rate(self, name: str, plan: FineTuning) -> float:
        part, number, *_ = name.split(".")
        if part == "output":
            return plan.output_share * _OUTPUT_RATE
        architecture = self._network.architecture
        layers_above = architecture.layers - 1 - (int(number) if part == "layer" else 0)
        return plan.encoder_share * _ENCODER_RATE * (_USUAL_WIDTH / architecture.width) * _LAYER_DECAY**layers_above
