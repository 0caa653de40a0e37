"""What the user can choose about training, and the learning regimes that follow from it."""

from dataclasses import dataclass
from numbers import Integral

from parsuite.errors import UsageError, require_choice
from parsuite.learn.online import UPDATE_RULES
from parsuite.learn.training import Regime, derived_seed
from parsuite.parser.parser import ParserRegimes

PARSERS = {"mst2": 2, "mst1": 1, "none": 0}  # and their order

_USUAL_WORDS = 200_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`epochs` is None for a number that suits the treebank's size. `weights` only names the method."""

    parser: str = "mst2"
    update: str = "pa"
    epochs: int | None = None
    seed: int = 0
    weights: str | None = None
    features: bool = True
    lemmas: bool = True
    continued: bool = False

    def __post_init__(self) -> None:
        require_choice("parser", self.parser, PARSERS)
        require_choice("update", self.update, UPDATE_RULES)
        for name, least in (("epochs", 1), ("seed", 0)):
            value = getattr(self, name)
            if value is None and name == "epochs":
                continue
            if not isinstance(value, Integral) or value < least:
                raise UsageError(f"{name} is {value!r}, but must be a whole number, {least} or more.")
            object.__setattr__(self, name, int(value))  # NumPy's integers are not JSON

    def segmenter_regime(self) -> Regime:
        return Regime(epochs=8, rate=0.3 * self._caution, dropout=0.1, seed=derived_seed(self.seed, 5))

    def tagger_regime(self, words: int) -> Regime:
        return self._regime(1, words, epochs=8, rate=0.03, dropout=0.2)

    def parser_regimes(self, words: int) -> ParserRegimes:
        return ParserRegimes(
            pruner=Regime(epochs=self._scaled(3, words), rate=0.2 * self._caution**2, seed=derived_seed(self.seed, 2)),
            search=self._regime(3, words, epochs=8, rate=0.01, dropout=0.15),
            labeller=self._regime(4, words, epochs=8, rate=0.03, dropout=0.2),
        )

    def _regime(self, part: int, words: int, *, epochs: int, rate: float, dropout: float) -> Regime:
        epochs, seed = self.epochs or self._scaled(epochs, words), derived_seed(self.seed, part)
        return Regime(epochs=epochs, rate=rate * self._caution, update=self.update, dropout=dropout, runs=2, seed=seed)

    @property
    def _caution(self) -> float:
        """Going on from a trained model takes small steps, or a few sentences would undo much of it."""
        return 0.2 if self.continued else 1.0

    def _scaled(self, epochs: int, words: int) -> int:
        """A small treebank needs more passes, and a very large one fewer."""
        return epochs if self.continued else round(epochs * min(max((_USUAL_WORDS / words) ** 0.3, 0.6), 2.5))
