"""The form in which each part of a segmenter is saved."""

import numpy as np

from parsuite.corpus.text.abbreviations import Abbreviations
from parsuite.corpus.text.cues.typography import Typography
from parsuite.corpus.text.multiword import Expander, Expansion, Split
from parsuite.corpus.text.rules import Rules
from parsuite.corpus.text.word_keys import Rewrite, WordSet
from parsuite.learn.grades import Grades
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.logistic import LogisticModel
from parsuite.learn.stored import State, restore_strings, restore_text
from parsuite.neural.network.weights import NetworkWeights
from parsuite.segment.affixes import Affix, Affixes
from parsuite.segment.inner_words import READING, InnerWords
from parsuite.segment.learnt import LearntSegmenter
from parsuite.segment.lexicons import Lexicons
from parsuite.segment.sentences.network import SentenceNetwork
from parsuite.segment.sentences.punctuated import TOKEN, SentenceEnds
from parsuite.segment.sentences.unpunctuated import LONGEST_SENTENCE, Unpunctuated
from parsuite.segment.tokeniser import ATOM, Tokeniser

_WORD_SETS = ("words", "settled", "starters")
_LEXICONS = ("tags", "casings", "endings")
_NO_ENTRIES = dict.fromkeys(("forms", "readings", "usual"), np.zeros(0, np.uint32))
_CLASSES = ("nouns", "other_words", "speech_verbs", "clitics", "compounds")
_EXPANDER_TABLES = ("tokens", "endings", "beginnings")


def rules_state(rules: Rules) -> State:
    return {"expander": _expander_state(rules.expander), "abbreviations": sorted(rules.abbreviations.keys)}


def restore_rules(state: State) -> Rules:
    return Rules(_word_set(state["abbreviations"], state), _restore_expander(state))


def learnt_state(segmenter: LearntSegmenter) -> State:
    """Parts that share their lexicons store them once."""
    tokeniser, ends, inner = segmenter.tokeniser, segmenter.sentence_ends, segmenter.inner_words
    unpunctuated = segmenter.unpunctuated
    lexicons = [part.lexicons for part in (tokeniser, ends, inner, unpunctuated or ends)]
    digests = [(entry.tags.forms.tobytes(), entry.tags.usual.tobytes()) for entry in lexicons]
    distinct = dict(zip(digests, lexicons, strict=True))
    return {
        "lexicons": [{name: getattr(entry, name).state() for name in _LEXICONS} for entry in distinct.values()],
        "lexicons_used": [list(distinct).index(digest) for digest in digests],
        "tokens": tokeniser.model.state(),
        "joins_spaces": " " in tokeniser.gaps,
        "joins_lines": "\n" in tokeniser.gaps,
        "words": tokeniser.words.state(),
        "likely_words": tokeniser.likely_words.state(),
        "sentences": ends.model.state(),
        "caution": ends.caution,
        "multiwords": inner.model.state(),
        "expander": _expander_state(inner.expander),
        "affixes": [dict(inner.affixes.fronts), dict(inner.affixes.backs), inner.affixes.drops_accents],
        "text_counts": inner.text_counts.state(),
        "unpunctuated": unpunctuated and {"model": unpunctuated.model.state(), "lengths": unpunctuated.lengths},
        "network": segmenter.network and _network_state(segmenter.network),
    }


def restore_learnt(state: State) -> LearntSegmenter:
    """Formats 1 and 2 have one set of lexicons, and none of the lists of words or affixes."""
    stored = state.get("lexicons", [state])
    distinct = [
        Lexicons(*(Lexicon.restore({"endings": _NO_ENTRIES, **entry}[name]) for name in _LEXICONS)) for entry in stored
    ]
    of_tokens, of_ends, of_inner, of_unpunctuated = (distinct[at] for at in state.get("lexicons_used", [0] * 4))
    return LearntSegmenter(
        Tokeniser(
            of_tokens,
            LogisticModel.restore(ATOM, state["tokens"]),
            (" " if state["joins_spaces"] else "") + ("\n" if state.get("joins_lines") else ""),
            Grades.restore(state.get("words")),
            Grades.restore(state.get("likely_words")),
        ),
        SentenceEnds(of_ends, LogisticModel.restore(TOKEN, state["sentences"]), float(state.get("caution", 0))),
        InnerWords(
            of_inner,
            LogisticModel.restore(READING, state["multiwords"]),
            _restore_expander(state),
            _restore_affixes(*state["affixes"]) if "affixes" in state else Affixes(),
            Grades.restore(state.get("text_counts")),
        ),
        _restore_unpunctuated(of_unpunctuated, state["unpunctuated"]) if state.get("unpunctuated") else None,
        _restore_network(state["network"]) if state.get("network") else None,
    )


def _network_state(network: SentenceNetwork) -> State:
    return {"weights": network.weights.state(), "reads": [network.reads_punctuated, network.reads_unpunctuated]}


def _restore_network(state: State) -> SentenceNetwork:
    return SentenceNetwork(NetworkWeights.restore(state["weights"]), *map(bool, state["reads"]))


def _restore_unpunctuated(lexicons: Lexicons, state: State) -> Unpunctuated:
    lengths = np.array(state["lengths"], np.float32)
    if lengths.shape != (LONGEST_SENTENCE,) or not np.isfinite(lengths).all():
        raise ValueError("the scores of the sentences' lengths are wrong")
    return Unpunctuated(lexicons, LogisticModel.restore(TOKEN, state["model"]), lengths)


def _restore_affixes(fronts: State, backs: State, drops_accents: bool) -> Affixes:
    def affix(words: list[str], joint: str, ranged: bool, share: float, like: str) -> Affix:
        if not 0 <= share <= 1:
            raise ValueError("an affix has an impossible share")
        return Affix(tuple(map(restore_text, words)), restore_text(joint), bool(ranged), share, restore_text(like))

    tables = (
        {restore_text(letters): [affix(*stored) for stored in affixes] for letters, affixes in table.items()}
        for table in (fronts, backs)
    )
    return Affixes(next(tables), next(tables), bool(drops_accents))


def typography_state(typography: Typography) -> State:
    return {"rare_stops": typography.rare_stops} | {name: sorted(getattr(typography, name).keys) for name in _CLASSES}


def restore_typography(state: State) -> Typography:
    classes = (WordSet(frozenset(restore_strings(state[name]))) for name in _CLASSES)
    return Typography(restore_text(state["rare_stops"]), *classes)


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
