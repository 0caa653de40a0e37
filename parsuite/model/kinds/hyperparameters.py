"""The hyperparameters of each part that a perceptron learns. They were chosen on dev files."""

from dataclasses import dataclass

from parsuite.base.seeds import derived_seed
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.model.kind_settings import PerceptronSettings
from parsuite.model.settings import ModelSettings
from parsuite.parser.training import ParserHyperparameters

_USUAL_WORDS = 200_000


def segmenter_hyperparameters(settings: ModelSettings) -> Hyperparameters:
    return Hyperparameters(epochs=8, rate=0.3 * _rate_share(settings), dropout=0.1, seed=derived_seed(settings.seed, 5))


@dataclass(frozen=True)
class PerceptronHyperparameters:
    """Those for a treebank of so many `words`."""

    settings: ModelSettings
    perceptron: PerceptronSettings
    words: int

    @property
    def tagger(self) -> Hyperparameters:
        return self._of_part(1, self.perceptron.tagger_rlrs, rate=0.03, dropout=0.2)

    @property
    def parser(self) -> ParserHyperparameters:
        subspaces = self.perceptron.parser_rlrs
        rate = 0.2 * _rate_share(self.settings) ** 2
        return ParserHyperparameters(
            pruner=Hyperparameters(epochs=self._scaled(3), rate=rate, seed=derived_seed(self.settings.seed, 2)),
            search=self._of_part(3, subspaces, rate=0.01, dropout=0.15),
            transitions=self._of_part(6, subspaces, rate=0.02, dropout=0.15),
            labeller=self._of_part(4, subspaces, rate=0.03, dropout=0.2),
        )

    def _of_part(self, part: int, subspaces: int | None, *, rate: float, dropout: float) -> Hyperparameters:
        perceptron = self.perceptron
        return Hyperparameters(
            epochs=self.settings.epochs or self._scaled(8),
            rate=rate * _rate_share(self.settings),
            update=perceptron.update,
            corruption=perceptron.corruption,
            dropout=dropout if perceptron.corruption_rate is None else perceptron.corruption_rate,
            subspace=perceptron.rlrs_share if subspaces else 0,
            runs=subspaces or perceptron.runs,
            seed=derived_seed(self.settings.seed, part),
        )

    def _scaled(self, epochs: int) -> int:
        """A small treebank needs more passes, and a very large one fewer."""
        factor = min(max((_USUAL_WORDS / self.words) ** 0.3, 0.6), 2.5)
        return epochs if self.settings.continued else round(epochs * factor)


def _rate_share(settings: ModelSettings) -> float:
    """Going on from a trained model takes small steps, or a few sentences would undo much of it."""
    return 0.2 if settings.continued else 1.0
