"""The form in which each part of a segmenter is saved."""

from parsuite.corpus.text.abbreviations import Abbreviations
from parsuite.corpus.text.multiword import Expander, Expansion, Split
from parsuite.corpus.text.rules import Rules
from parsuite.corpus.text.word_keys import Rewrite, WordSet
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.logistic import LogisticModel
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.segment.learnt import ATOM, TOKEN, LearntSegmenter

_WORD_SETS = ("words", "settled", "starters")
_EXPANDER_TABLES = ("tokens", "endings", "beginnings")


def rules_state(rules: Rules) -> State:
    return {"expander": _expander_state(rules.expander), "abbreviations": sorted(rules.abbreviations.keys)}


def restore_rules(state: State) -> Rules:
    return Rules(_word_set(state["abbreviations"], state), _restore_expander(state))


def learnt_state(segmenter: LearntSegmenter) -> State:
    parts = {
        name: getattr(segmenter, name).state() for name in ("tags", "casings", "tokens", "sentences", "multiwords")
    }
    settings = {"joins_spaces": segmenter.joins_spaces, "caution": segmenter.caution}
    return {"expander": _expander_state(segmenter.expander), **settings, **parts}


def restore_learnt(state: State) -> LearntSegmenter:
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


def abbreviations_state(known: Abbreviations) -> State:
    return {name: sorted(getattr(known, name).keys) for name in _WORD_SETS}


def restore_abbreviations(state: State) -> Abbreviations:
    return Abbreviations(*(_word_set(state["periods"][name], state) for name in _WORD_SETS))


def _expander_state(expander: Expander) -> State:
    return {name: dict(getattr(expander, name)) for name in _EXPANDER_TABLES} | {"tips": sorted(expander.tips.keys)}


def _has_keys(state: State) -> bool:
    """Formats 1 and 2 have the words in clear."""
    return "expander" not in state or "tips" in state["expander"]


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
