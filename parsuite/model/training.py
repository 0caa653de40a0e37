"""Training the pipeline, from nothing or on from a trained one."""

import logging
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Floats, Longs, items_of
from parsuite.corpus.problems import MAX_DISTINCT_TAGS
from parsuite.corpus.segmenter import Rules
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import root_counts
from parsuite.errors import InputError, counted
from parsuite.learn.grid import Grid
from parsuite.learn.jackknife import calibration_sentences
from parsuite.learn.training import derived_seed
from parsuite.learn.vocabulary import Vocabulary
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.pipeline import Pipeline, delexicalized_view, grid_of, words_as_seen
from parsuite.model.profile import Profile
from parsuite.model.settings import Settings
from parsuite.parser.parser import Parser
from parsuite.parser.training import train_parser
from parsuite.segment.learnt import LearntSegmenter
from parsuite.tagger.hmm_training import Em
from parsuite.tagger.lemmas import Lemmatiser, train_lemmatiser
from parsuite.tagger.tagger import Tagger, Tagging
from parsuite.tagger.tagset import TAG_COLUMNS, tags_to_learn
from parsuite.tagger.training import jackknife_tags, train_adviser, train_tagger
from parsuite.words.respelling import respelt

_log = logging.getLogger(__name__)


class Material(NamedTuple):
    """The first `own` sentences calibrate a pipeline. Those from `taught` on were labelled by models."""

    sentences: Sentences
    weights: Floats  # all above zero
    own: int
    taught: int
    vocabulary: Vocabulary | None = None
    unlabelled: Sentences | None = None  # for EM


def train_pipeline(
    material: Material, settings: Settings, segmenter: LearntSegmenter | Rules, start: Pipeline | None, jobs: int | None
) -> Pipeline:
    """Going on from `start` keeps its columns, its vocabulary and its calibration."""
    treebank, weights, words = material.sentences, material.weights, material.sentences.word_count
    vocabulary = start.vocabulary if start else material.vocabulary
    grid = grid_of(respelt(treebank, settings.respell, derived_seed(settings.seed, 8)), vocabulary)
    gold = tags_to_learn(treebank.without(["upos"] * settings.delexicalize))
    regime, first_tagger, em = settings.tagger_regime(words), start.tagger if start else None, _em(material, settings)
    adviser = start.adviser if start else None
    if adviser:
        grid = grid.adding(adviser.advise(grid))
    elif settings.tagger == "stacked" and any(each.is_annotated().any() for each in gold.values()):
        adviser, advice = train_adviser(grid, gold, weights, regime, em, jobs)
        grid = grid.adding(advice)
    hmm = em if settings.tagger == "hmm" else None
    tagger = train_tagger(
        grid, gold, weights, regime, first_tagger, name="Tagger", jobs=jobs, hmm=hmm, fast=settings.fast
    )
    if settings.delexicalize:
        grid, tagging = delexicalized_view(treebank)
    else:
        tagging = jackknife_tags(
            grid, gold, weights, regime, first_tagger, like=tagger, hmm=hmm, fast=settings.fast, jobs=jobs
        )
    held_out = calibration_sentences(grid, material.own) & (start is None)
    parser = understudy = start.parser if start else None
    if (parser or not start) and settings.parser != "none" and treebank.is_annotated("head").any():
        regimes = settings.parser_regimes(words)
        parser, understudy = train_parser(
            treebank,
            grid,
            tagging,
            weights,
            held_out,
            regimes,
            parser,
            kind=settings.parser,
            fast=settings.fast,
            jobs=jobs,
        )
    judged = np.flatnonzero(held_out) if held_out.any() else np.arange(material.own)  # a handful can spare none
    confidence = start.confidence if start else _calibrate(treebank, grid, tagging, understudy, judged)
    lemmatiser, seen = _lemmatiser(treebank, tagger, start), words_as_seen(treebank, settings.delexicalize)
    profile = Profile.of(seen, treebank.offsets, material.taught, int(treebank.lengths[held_out].sum()))
    profile = Profile.join([start.profile, profile]) if start else profile
    return Pipeline(
        segmenter, tagger, lemmatiser, parser, confidence, profile, settings.delexicalize, vocabulary, adviser
    )


def _em(material: Material, settings: Settings) -> Em:
    if settings.em == "none" or material.unlabelled is None:
        return Em()
    return Em(grid_of(material.unlabelled), settings.em_weight, settings.em_iterations, settings.em == "hard")


def visible_annotation(treebank: Sentences, settings: Settings) -> Sentences:
    """Blank what is not to be learnt. XPOS and the subtypes of relations do not carry over between languages."""
    if settings.delexicalize:
        relations = treebank["deprel"].map(lambda relation: relation.partition(":")[0] or relation)
        return treebank.without(["lemma", "xpos", "feats"]).with_cells({"deprel": relations})
    return treebank.without(["feats"] * (not settings.features) + ["lemma"] * (not settings.lemmas))


def _lemmatiser(treebank: Sentences, tagger: Tagger, start: Pipeline | None) -> Lemmatiser | None:
    words = treebank["form"], {name: treebank[name] for name in tagger.columns}, treebank["lemma"]
    if start:
        return start.lemmatiser.taught(*words) if start.lemmatiser else None
    return train_lemmatiser(*words) if treebank.is_annotated("lemma").any() else None


def _calibrate(
    treebank: Sentences, grid: Grid, tagging: Tagging, understudy: Parser | None, chosen: Longs
) -> Confidence:
    tagging, grid = tagging.take(items_of(grid.offsets, chosen)), grid.select(chosen)
    parse = understudy.parse(grid, tagging, evidence=True) if understudy else None
    return Confidence.of(Analysis(grid.offsets, tagging, parse), treebank.select(chosen))


def check_trainable(treebank: Sentences, settings: Settings, name: str, start: Pipeline | None) -> None:
    """Refuse what cannot be learnt from, and say what the model will lack."""
    if not len(treebank):
        raise InputError(f"There are no sentences to train on in {name}. Give a treebank in CoNLL-U or CoNLL-X.")
    check_tag_counts(treebank, name)
    tags, heads = (any(treebank.is_annotated(each).any() for each in names) for names in (TAG_COLUMNS, ["head"]))
    parse = settings.parser != "none"
    if not tags and not (heads and parse):
        raise InputError(
            f"{name} has no {'tags or heads' if parse else 'tags'} to learn from. Give an annotated treebank in "
            "CoNLL-U or CoNLL-X; unlabelled text goes after --target."
        )
    if settings.delexicalize and not (tags and heads):
        raise InputError(f"{name} lacks UPOS or heads, and a delexicalised parser needs both. Give a full treebank.")
    if start and not settings.delexicalize:
        missing = [
            each
            for each in ("lemma", *TAG_COLUMNS, "head", "deprel")
            if treebank.is_annotated(each).any() and each not in start.columns
        ]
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


def check_tag_counts(treebank: Sentences, name: str) -> None:
    for column in (*TAG_COLUMNS, "deprel"):
        if (count := len(treebank[column].distinct())) > MAX_DISTINCT_TAGS:
            raise InputError(
                f"{name}: {column.upper()} has {count:,} distinct values, and the limit is {MAX_DISTINCT_TAGS:,}. "
                "The columns may be in another order: declare them with `# global.columns`, or blank this one"
                + (" (--no-features)." if column == "feats" else ".")
            )
