"""The table of the kinds of segmenter. A new kind is one more row, and a kind of model names the one that it trains."""

from collections.abc import Callable
from typing import Any, NamedTuple

from parsuite.corpus.text.folding import Folding
from parsuite.corpus.text.rules import BaseSegmenter
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.learn.stored import State, restore_text
from parsuite.segment import stored


class SegmenterKind(NamedTuple):
    """`trainer` is given as `module:name`, so that parsing never imports it.

    It takes the treebank, its `RunningText`, the hyperparameters, and one of its own kind to go on from or None.
    """

    state: Callable[[Any], State]
    restore: Callable[[State], BaseSegmenter]
    trainer: str | None = None


SEGMENTERS = {
    "rules": SegmenterKind(stored.rules_state, stored.restore_rules),
    "learnt": SegmenterKind(
        stored.learnt_state, stored.restore_learnt, "parsuite.segment.learnt_training:train_learnt"
    ),
}


class UnknownSegmenter(LookupError):
    """A file names a kind that a later parsuite may have."""


def segmenter_state(segmenter: AdaptedSegmenter) -> State:
    kind = segmenter.base.kind
    known = segmenter.abbreviations
    return {
        "kind": kind,
        **SEGMENTERS[kind].state(segmenter.base),
        "folding": dict(segmenter.folding.table),
        "marks": segmenter.folding.marks,
        "periods": known and stored.abbreviations_state(known),
        "symbols": segmenter.symbols,
        "typography": segmenter.typography and stored.typography_state(segmenter.typography),
    }


def restore_segmenter(state: State) -> AdaptedSegmenter:
    """Format 1 has the base alone."""
    if state["kind"] not in SEGMENTERS:
        raise UnknownSegmenter(state["kind"])
    symbols = state.get("symbols")
    return AdaptedSegmenter(
        SEGMENTERS[state["kind"]].restore(state),
        Folding(state.get("folding", {}), restore_text(state.get("marks", ""))),
        stored.restore_abbreviations(state) if state.get("periods") else None,
        None if symbols is None else restore_text(symbols),
        stored.restore_typography(state["typography"]) if state.get("typography") else None,
    )
