"""The form in which a segmenter is saved."""

from parsuite.corpus.text.abbreviations import Abbreviations
from parsuite.corpus.text.folding import Folding
from parsuite.corpus.text.multiword import Expander, Expansion, Split
from parsuite.corpus.text.rules import BaseSegmenter, Rules
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.corpus.text.word_keys import Rewrite, WordSet
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.logistic import LogisticModel
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.segment.learnt import ATOM, TOKEN, LearntSegmenter

_WORD_SETS = ("words", "settled", "starters")
_EXPANDER_TABLES = ("tokens", "endings", "beginnings")


def segmenter_state(segmenter: AdaptedSegmenter) -> State:
    known = segmenter.abbreviations
    return _base_state(segmenter.base) | {
        "folding": dict(segmenter.folding.table),
        "periods": known and {name: sorted(getattr(known, name).keys) for name in _WORD_SETS},
        "symbols": segmenter.symbols,
    }


def restore_segmenter(state: State) -> AdaptedSegmenter:
    """Format 1 has the base alone."""
    periods, symbols = state.get("periods"), state.get("symbols")
    return AdaptedSegmenter(
        _restore_base(state),
        Folding(state.get("folding", {})),
        Abbreviations(*(_word_set(periods[name], state) for name in _WORD_SETS)) if periods else None,
        None if symbols is None else restore_text(symbols),
    )


def _base_state(segmenter: BaseSegmenter) -> State:
    assert isinstance(segmenter, LearntSegmenter | Rules)
    tables: State = {name: dict(getattr(segmenter.expander, name)) for name in _EXPANDER_TABLES}
    tables["tips"] = sorted(segmenter.expander.tips.keys)
    if isinstance(segmenter, Rules):
        return {"kind": "rules", "expander": tables, "abbreviations": sorted(segmenter.abbreviations.keys)}
    parts = {
        name: getattr(segmenter, name).state() for name in ("tags", "casings", "tokens", "sentences", "multiwords")
    }
    settings = {"joins_spaces": segmenter.joins_spaces, "caution": segmenter.caution}
    return {"kind": "learnt", "expander": tables, **settings, **parts}


def _restore_base(state: State) -> BaseSegmenter:
    if state["kind"] == "rules":
        return Rules(_word_set(state["abbreviations"], state), _restore_expander(state))
    return LearntSegmenter(
        Lexicon.restore(state["tags"]),
        Lexicon.restore(state["casings"]),
        bool(state["joins_spaces"]),
        LogisticModel.restore(ATOM, state["tokens"]),
        LogisticModel.restore(TOKEN, state["sentences"]),
        LogisticModel.restore(TOKEN, state["multiwords"]),
        _restore_expander(state),
        float(state.get("caution", 0)),
    )


def _has_keys(state: State) -> bool:
    """Formats 1 and 2 have the words in clear."""
    return "tips" in state["expander"]


def _word_set(stored: object, state: State) -> WordSet:
    return WordSet(frozenset(restore_strings(stored))) if _has_keys(state) else WordSet.of(restore_strings(stored))


def _restore_expander(state: State) -> Expander:
    tables = [state["expander"][name] for name in _EXPANDER_TABLES]
    if not _has_keys(state):
        return Expander.listing(*({text: _expansion(*stored) for text, stored in table.items()} for table in tables))
    tokens, endings, beginnings = (
        {key: Split(Rewrite.restore(rewrite), bool(ranged)) for key, (rewrite, ranged) in table.items()}
        for table in tables
    )
    return Expander(tokens, endings, beginnings, _word_set(state["expander"]["tips"], state))


def _expansion(words: list[str], ranged: bool) -> Expansion:
    first, *rest = map(restore_text, words)
    return Expansion((first, *rest), bool(ranged))
