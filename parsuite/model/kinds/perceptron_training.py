"""Training the kind `perceptron`, from nothing or on from a trained model."""

import numpy as np

from parsuite.base.arrays import Longs, items_of
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.learn.grid import Grid
from parsuite.learn.jackknife import in_first_fold
from parsuite.learn.vocabulary import grid_of
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.kind_settings import PerceptronSettings
from parsuite.model.kinds.hyperparameters import PerceptronHyperparameters
from parsuite.model.kinds.perceptron import Perceptron, delexicalized_view
from parsuite.model.settings import ModelSettings
from parsuite.model.training.data import TrainingData
from parsuite.model.training.trainer import TrainingRun
from parsuite.parser.parser import Parser
from parsuite.parser.training import train_parser
from parsuite.tagger.hmm_training import Em
from parsuite.tagger.listed_words import ListedWords
from parsuite.tagger.tagger import Tagging
from parsuite.tagger.tagset import tags_to_learn
from parsuite.tagger.templates import FEW_FEATURES, FIRST_LAYER
from parsuite.tagger.training import jackknife_tags, train_hmm_features, train_tagger
from parsuite.words.respelling import respelt


def train_perceptron(data: TrainingData, settings: ModelSettings, run: TrainingRun) -> Perceptron:
    """Going on from a model keeps its columns, its vocabulary and its calibration."""
    own = settings.of_kind
    order = data.mixed_order()
    jobs = run.jobs
    treebank = data.sentences.select(order)
    weights = data.weights[order] * np.float32(run.step_size)
    assert isinstance(own, PerceptronSettings)
    start: Perceptron | None = run.start
    params = PerceptronHyperparameters(settings, own, treebank.word_count)
    em = _em(data, own)
    vocabulary, hmm, first_tagger = (
        (start.vocabulary, start.hmm, start.tagger) if start else (data.vocabulary, None, None)
    )
    grid = grid_of(respelt(treebank, settings.respell, derived_seed(settings.seed, 8)), vocabulary)
    gold = tags_to_learn(treebank.without(["upos"]) if own.delexicalize else treebank)
    if hmm:
        grid = grid.adding(hmm.features(grid))
    elif own.tagger == "stacked" and any(column.is_annotated().any() for column in gold.values()):
        hmm, features = train_hmm_features(grid, gold, weights, params.tagger, em, jobs)
        grid = grid.adding(features)
    for_tagger = grid, gold, weights, params.tagger, first_tagger
    as_hmm = em if own.tagger == "hmm" else None
    fast = own.fast or own.few_features
    first_layer = FEW_FEATURES if own.few_features else FIRST_LAYER
    tagger = train_tagger(*for_tagger, name="Tagger", hmm=as_hmm, fast=fast, first_layer=first_layer, jobs=jobs)
    if own.delexicalize:
        grid, tagging = delexicalized_view(treebank)
    else:
        tagging = jackknife_tags(*for_tagger, like=tagger, hmm=as_hmm, fast=fast, first_layer=first_layer, jobs=jobs)
    held_out = data.perceptron_held_out()[order] & in_first_fold(len(order)) & (start is None)
    parser = held_out_parser = start.parser if start else None
    if (parser or not start) and own.parses and treebank.is_annotated("head").any():
        parser, held_out_parser = train_parser(
            treebank, grid, tagging, weights, held_out, params.parser, parser, kind=own.parser, fast=fast, jobs=jobs
        )
    judged = np.flatnonzero(held_out if held_out.any() else order < data.own)  # a tiny treebank holds none out
    confidence = start.confidence if start else _calibrate(treebank, grid, tagging, held_out_parser, judged)
    lemmatiser = data.lemmatiser(tagger.columns, start)
    profile = data.profile(held_out[np.argsort(order)], start, delexicalized=own.delexicalize)
    parts = run.segmenter, tagger, lemmatiser, parser, confidence, profile
    constraints = data.constraints(start) if parser else None
    return Perceptron(*parts, own.delexicalize, vocabulary, hmm, constraints, start.listed if start else ListedWords())


def _em(data: TrainingData, settings: PerceptronSettings) -> Em:
    if settings.em == "none" or data.unlabelled is None:
        return Em()
    return Em(grid_of(data.unlabelled), settings.em_weight, settings.em_iterations, settings.em == "hard")


def _calibrate(treebank: Sentences, grid: Grid, tagging: Tagging, parser: Parser | None, chosen: Longs) -> Confidence:
    tagging = tagging.take(items_of(grid.offsets, chosen))
    grid = grid.select(chosen)
    parse = parser.parse(grid, tagging, evidence=True) if parser else None
    return Confidence.of(Analysis(grid.offsets, tagging, parse), treebank.select(chosen))
