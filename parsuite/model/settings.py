"""The settings of one model: those that all kinds share, and inside them those of its own kind."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from parsuite.base.checks import require_choice
from parsuite.base.options import SHARE, SWITCH, Option, Range, Settings, at_least, option
from parsuite.errors import UsageError
from parsuite.model.kind_settings import KindSettings
from parsuite.model.registry import KINDS, kind_in, require_support


def _trainable_kinds() -> list[str]:
    return [name for name, kind in KINDS.items() if kind.trainer]


_KIND = Range(str, "|".join(_trainable_kinds()), lambda name, value: require_choice(name, value, _trainable_kinds()))


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Settings):
    """A `continued` model goes on from a trained one."""

    kind: str = option(
        "perceptron", _KIND, "The kind of model. A teacher's student is a network by default.", inherited=True
    )
    of_kind: KindSettings
    respell: float = option(0.0, SHARE, "Change the letter case of this share of the training sentences.")
    features: bool = option(True, SWITCH, "Do not learn FEATS.")
    lemmas: bool = option(True, SWITCH, "Do not learn LEMMA.")
    epochs: int | None = option(None, at_least(1), "Passes over the data; by default as many as suit its size.")
    seed: int = option(0, at_least(0), "Fixes whatever is random.")
    continued: bool = False

    @classmethod
    def options(cls) -> dict[str, Option]:
        return super().options() | {
            name: option for kind in KINDS.values() for name, option in kind.settings.options().items()
        }

    @classmethod
    def for_training(cls, given: Mapping[str, Any], start: Mapping[str, Any] | None = None) -> Self:
        """`start` has the settings of a model to go on from, as its `info` gives them."""
        options = cls.options()
        checked = {name: option.checked(given[name]) for name, option in options.items() if name in given}
        given = {name: value for name, value in checked.items() if value or not options[name].inherited}
        if start is not None:
            require_support(kind_in(start), "--from")
            given |= _inherited(options, given, {**start, "kind": kind_in(start)})
        implied = (name for name, kind in KINDS.items() if given.keys() & kind.settings.implied_by)
        kind = given.setdefault("kind", next(implied, cls.kind))
        of_kind = KINDS[kind].settings
        own = super().options() | of_kind.options()
        for name, value in given.items():
            if name not in own and value != options[name].default:
                others = " or ".join(other for other, kind in KINDS.items() if name in kind.settings.options())
                raise UsageError(
                    f"{options[name].flag} does not apply to a model of the kind {kind}. "
                    f"Leave it out, or use --kind {others}."
                )
        settled = {declared.name for declared in fields(of_kind) if not declared.metadata}
        recorded = {name: value for name, value in (start or {}).items() if name in settled}
        return cls.of(given, of_kind=of_kind.of(given, **recorded), continued=start is not None)

    def check(self) -> None:
        if self.continued and not self.of_kind.is_continuable:
            raise UsageError(
                "A hidden Markov model cannot go on training. Train anew, with the new sentences as --extra."
            )

    def flat(self) -> dict[str, Any]:
        """Return the settings as a model's `info` gives them. The path to an encoder's folder stays private."""
        shared = asdict(self)
        flat = {"kind": self.kind, **shared.pop("of_kind"), **shared}
        if flat.get("encoder") and Path(flat["encoder"]).is_dir():
            flat["encoder"] = Path(flat["encoder"]).resolve().name
        return flat


def _inherited(options: Mapping[str, Option], given: Mapping[str, Any], start: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: start[name] for name, option in options.items() if option.inherited and name in start}
    for name, value in kept.items():
        if given.get(name, value) != value:
            flag = options[name].flag
            has = f"was trained without {flag}" if value is False else f"has the {name} {value}, not {given[name]}"
            raise UsageError(f"The model to go on from {has}. Leave out {flag}.")
    return kept
