"""What a model may learn from a treebank, and the refusal of one that it cannot learn from."""

import logging

import numpy as np

from parsuite.base.messages import counted
from parsuite.corpus.conll.doubts import doubts_in, warning_of_too_many_values
from parsuite.corpus.conll.problems import MAX_DISTINCT_TAGS
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import root_counts
from parsuite.errors import InputError
from parsuite.model.prediction import COLUMNS
from parsuite.model.predictor import Predictor
from parsuite.model.settings import ModelSettings
from parsuite.tagger.tagset import TAG_COLUMNS

_log = logging.getLogger(__name__)


def visible_annotation(treebank: Sentences, settings: ModelSettings) -> Sentences:
    """Blank what is not to be learnt. XPOS and the subtypes of relations do not carry over between languages."""
    if settings.of_kind.delexicalized:
        relations = treebank["deprel"].map(lambda relation: relation.partition(":")[0] or relation)
        return treebank.without(["lemma", "xpos", "feats"]).with_cells({"deprel": relations})
    wanted = {"feats": settings.features, "lemma": settings.lemmas}
    return treebank.without(name for name in wanted if not wanted[name])


def check_trainable(treebank: Sentences, settings: ModelSettings, name: str, start: Predictor | None) -> None:
    """Refuse what cannot be learnt from, and say what the model will lack."""
    if not len(treebank):
        raise InputError(f"There are no sentences to train on in {name}. Give a treebank in CoNLL-U or CoNLL-X.")
    check_tag_counts(treebank, name)
    tags, heads = (any(treebank.is_annotated(name).any() for name in names) for names in (TAG_COLUMNS, ["head"]))
    parse = settings.of_kind.parses
    if not tags and not (heads and parse):
        raise InputError(
            f"{name} has no {'tags or heads' if parse else 'tags'} to learn from. Give an annotated treebank in "
            "CoNLL-U or CoNLL-X; unlabelled text goes after --target."
        )
    if settings.of_kind.delexicalized and not (tags and heads):
        raise InputError(f"{name} lacks UPOS or heads, and a delexicalised parser needs both. Give a full treebank.")
    if start and not settings.of_kind.delexicalized:
        missing = [column for column in COLUMNS if treebank.is_annotated(column).any() and column not in start.columns]
        if missing:
            _log.warning("The model does not predict %s, and will not learn to.", ", ".join(missing).upper())
        return
    if not tags:
        _log.warning("%s has no tags, so the model will parse from spelling alone.", name)
    if parse and not heads:
        _log.warning("%s has no heads, so the model will only tag.", name)
    elif parse and not treebank.is_annotated("deprel").any():
        _log.warning("%s has no relations, so the model's trees will be unlabelled.", name)
    if parse and (several := int(np.count_nonzero(root_counts(treebank) > 1))):
        _log.warning(
            "%s has several roots in %s. The parser learns, and gives, one.", name, counted(several, "sentence")
        )


def mention_doubts(treebank: Sentences) -> None:
    if doubts := doubts_in(treebank):
        more = f" `parsuite check` lists this and {counted(len(doubts) - 1, 'more doubt')}." if doubts[1:] else ""
        _log.warning("%s%s", doubts[0], more)


def check_tag_counts(treebank: Sentences, name: str) -> None:
    for column in (*TAG_COLUMNS, "deprel"):
        if (count := len(treebank[column].distinct())) > MAX_DISTINCT_TAGS:
            raise InputError(
                f"{name}: {column.upper()} has {count:,} distinct values, and the limit is {MAX_DISTINCT_TAGS:,}. "
                "The columns may be in another order: declare them with `# global.columns`, or blank this one"
                + (" (--no-features)." if column == "feats" else ".")
            )
        if warning := warning_of_too_many_values(treebank, column):
            _log.warning("%s: %s", name, warning)
