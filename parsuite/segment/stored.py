"""The form in which a segmenter is saved."""

from parsuite.corpus.abbreviations import Abbreviations
from parsuite.corpus.adapted_segmenter import AdaptedSegmenter
from parsuite.corpus.folding import Folding
from parsuite.corpus.multiword import Expander, Expansion
from parsuite.corpus.segmenter import BaseSegmenter, Rules
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.logistic import LogisticModel
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.segment.learnt import ATOM, TOKEN, LearntSegmenter

_WORD_SETS = ("words", "settled", "starters")


def segmenter_state(segmenter: AdaptedSegmenter) -> State:
    known = segmenter.abbreviations
    return _base_state(segmenter.base) | {
        "folding": dict(segmenter.folding.table),
        "periods": known and {name: sorted(getattr(known, name)) for name in _WORD_SETS},
        "symbols": segmenter.symbols,
    }


def restore_segmenter(state: State) -> AdaptedSegmenter:
    """Format 1 has the base alone."""
    periods, symbols = state.get("periods"), state.get("symbols")
    return AdaptedSegmenter(
        _restore_base(state),
        Folding(state.get("folding", {})),
        Abbreviations(*(frozenset(restore_strings(periods[name])) for name in _WORD_SETS)) if periods else None,
        None if symbols is None else restore_text(symbols),
    )


def _base_state(segmenter: BaseSegmenter) -> State:
    assert isinstance(segmenter, LearntSegmenter | Rules)
    tables = {name: dict(getattr(segmenter.expander, name)) for name in ("tokens", "endings", "beginnings")}
    if isinstance(segmenter, Rules):
        return {"kind": "rules", "expander": tables, "abbreviations": sorted(segmenter.abbreviations)}
    parts = {
        name: getattr(segmenter, name).state() for name in ("tags", "casings", "tokens", "sentences", "multiwords")
    }
    settings = {"joins_spaces": segmenter.joins_spaces, "caution": segmenter.caution}
    return {"kind": "learnt", "expander": tables, **settings, **parts}


def _restore_base(state: State) -> BaseSegmenter:
    tables = {
        name: {
            key: Expansion((restore_text(first), *map(restore_text, rest)), bool(ranged))
            for key, ((first, *rest), ranged) in table.items()
        }
        for name, table in state["expander"].items()
    }
    if state["kind"] == "rules":
        return Rules(frozenset(restore_strings(state["abbreviations"])), Expander(**tables))
    return LearntSegmenter(
        Lexicon.restore(state["tags"]),
        Lexicon.restore(state["casings"]),
        bool(state["joins_spaces"]),
        LogisticModel.restore(ATOM, state["tokens"]),
        LogisticModel.restore(TOKEN, state["sentences"]),
        LogisticModel.restore(TOKEN, state["multiwords"]),
        Expander(**tables),
        float(state.get("caution", 0)),
    )
