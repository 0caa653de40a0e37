"""What the user can choose about training, and the learning regimes that follow from it."""

from dataclasses import dataclass

from parsuite.errors import UsageError, positive, require_choice, share, whole_number
from parsuite.learn.online import UPDATE_RULES
from parsuite.learn.training import CORRUPTIONS, Regime, derived_seed
from parsuite.parser.training import ParserRegimes

PARSERS = ("mst2", "mst1", "transition", "stacked", "stacked-mst1", "none")
TAGGERS = ("perceptron", "hmm", "stacked")
EM_KINDS = ("soft", "hard", "none")

_USUAL_WORDS = 200_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`epochs` is None for a number that suits the treebank's size, and `corruption_rate` for each part's own."""

    parser: str = "mst2"
    tagger: str = "perceptron"
    fast: bool = False
    em: str = "none"
    em_weight: float = 0.1
    em_iterations: int = 3
    respell: float = 0.0
    update: str = "pa"
    epochs: int | None = None
    seed: int = 0
    features: bool = True
    lemmas: bool = True
    delexicalize: bool = False
    continued: bool = False
    tagger_rlrs: int | None = None
    parser_rlrs: int | None = None
    rlrs_share: float = 0.1
    corruption: str = "deletion"
    corruption_rate: float | None = None

    def __post_init__(self) -> None:
        require_choice("parser", self.parser, PARSERS)
        require_choice("tagger", self.tagger, TAGGERS)
        require_choice("em", self.em, EM_KINDS)
        require_choice("update", self.update, UPDATE_RULES)
        require_choice("corruption", self.corruption, CORRUPTIONS)
        for name, least in (("epochs", 1), ("seed", 0), ("em_iterations", 1), ("tagger_rlrs", 2), ("parser_rlrs", 2)):
            if (value := getattr(self, name)) is not None or name == "seed":
                object.__setattr__(self, name, whole_number(name, value, least))
        for name in ("rlrs_share", "corruption_rate", "respell"):
            if (value := getattr(self, name)) is not None or name != "corruption_rate":
                object.__setattr__(self, name, share(name, value))
        if self.corruption_rate is not None and self.corruption in ("zipfian", "none"):
            raise UsageError(f"The corruption {self.corruption} has no rate. Leave out --corruption-rate.")
        object.__setattr__(self, "em_weight", positive("em_weight", self.em_weight))
        if self.em != "none" and self.tagger == "perceptron":
            raise UsageError("EM trains the hidden Markov model. Add --tagger hmm or --tagger stacked.")
        if self.delexicalize and self.tagger != "perceptron":
            raise UsageError("A delexicalised model has no tagger. Leave out --tagger.")
        if self.delexicalize and self.parser == "none":
            raise UsageError("A delexicalised model is a parser alone. Leave out --parser none.")

    def segmenter_regime(self) -> Regime:
        return Regime(epochs=8, rate=0.3 * self._caution, dropout=0.1, seed=derived_seed(self.seed, 5))

    def tagger_regime(self, words: int) -> Regime:
        return self._regime(1, words, self.tagger_rlrs, rate=0.03, dropout=0.2)

    def parser_regimes(self, words: int) -> ParserRegimes:
        return ParserRegimes(
            pruner=Regime(epochs=self._scaled(3, words), rate=0.2 * self._caution**2, seed=derived_seed(self.seed, 2)),
            search=self._regime(3, words, self.parser_rlrs, rate=0.01, dropout=0.15),
            transitions=self._regime(6, words, self.parser_rlrs, rate=0.02, dropout=0.15),
            labeller=self._regime(4, words, self.parser_rlrs, rate=0.03, dropout=0.2),
        )

    def _regime(self, part: int, words: int, subspaces: int | None, *, rate: float, dropout: float) -> Regime:
        return Regime(
            epochs=self.epochs or self._scaled(8, words),
            rate=rate * self._caution,
            update=self.update,
            corruption=self.corruption,
            dropout=dropout if self.corruption_rate is None else self.corruption_rate,
            subspace=self.rlrs_share if subspaces else 0,
            runs=subspaces or 2,
            seed=derived_seed(self.seed, part),
        )

    @property
    def _caution(self) -> float:
        """Going on from a trained model takes small steps, or a few sentences would undo much of it."""
        return 0.2 if self.continued else 1.0

    def _scaled(self, epochs: int, words: int) -> int:
        """A small treebank needs more passes, and a very large one fewer."""
        return epochs if self.continued else round(epochs * min(max((_USUAL_WORDS / words) ** 0.3, 0.6), 2.5))
