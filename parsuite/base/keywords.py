"""The keywords of the functions that take options, for type checkers and editors.

This file is made from the options' own declarations, by `python -m tests.keywords_module`.
"""

from typing import Any, TypedDict


class _TrainingKeywords(TypedDict, total=False):
    text_column: str | None
    quoting: str | None
    text: Any
    clusters: Any
    embeddings: Any
    abbreviations: Any
    lexicon: Any
    extra: Any
    dev: Any
    kind: str | None
    respell: float
    features: bool
    lemmas: bool
    epochs: int | None
    seed: int
    parser: str | None
    tagger: str | None
    fast: bool | None
    encoder_layers: int | None
    language: str | None
    author: str | None
    licence: str | None
    checkpoints: Any
    jobs: int | None
    device: str
    input_format: str
    encoding: str | None
    skip_invalid: bool


class TrainKeywords(_TrainingKeywords, total=False):
    target: Any
    from_model: Any
    weights: Any
    keep_share: float | None
    clip: float | None
    quantiles: int | None
    context: float
    rank: int
    wh_words: Any
    target_tags: bool
    bagging: int | None
    folds: int | None
    delexicalize: bool | None
    em: str
    em_weight: float
    em_iterations: int
    update: str
    runs: int
    few_features: bool
    rlrs: int | None
    tagger_rlrs: int | None
    parser_rlrs: int | None
    rlrs_share: float
    corruption: str
    corruption_rate: float | None
    encoder: Any


class AdaptKeywords(_TrainingKeywords, total=False):
    annotated: Any
    effort: str
    ensemble: bool
    teacher: Any
    save_teacher: Any
    weights: Any
    select_text: str
    scheduler: str | None


class SelfTrainKeywords(_TrainingKeywords, total=False):
    max_words: int
    unit: str
    weight: float
    rounds: int
    random: bool
    threshold: float
    encoder: Any
    scheduler: str | None


class CoTrainKeywords(_TrainingKeywords, total=False):
    max_words: int
    unit: str
    weight: float
    rounds: int
    random: bool
    ensemble: bool
    encoder: Any
    scheduler: str | None


class TriTrainKeywords(_TrainingKeywords, total=False):
    max_words: int
    unit: str
    weight: float
    rounds: int
    random: bool
    ensemble: bool
    disagreement: bool
    diversity: str
    second: Any
    third: Any
    encoder: Any
    scheduler: str | None


class StackKeywords(_TrainingKeywords, total=False):
    target: Any
    max_words: int
    method: str
    encoder: Any
    scheduler: str | None


class WeightsKeywords(TypedDict, total=False):
    target: Any
    text_column: str | None
    quoting: str | None
    method: str
    keep_share: float | None
    clip: float | None
    quantiles: int | None
    context: float
    rank: int
    wh_words: Any
    target_tags: bool
    seed: int
    input_format: str
    encoding: str | None
    skip_invalid: bool


class ClustersKeywords(TypedDict, total=False):
    size: int
    dimensions: int
    min_count: int
    max_words: int
    text_column: str | None
    quoting: str | None
    model: Any
    seed: int
    input_format: str
    encoding: str | None
    skip_invalid: bool


class ClassifierKeywords(TypedDict, total=False):
    learner: str
    features: str | None
    weights: str | None
    quantiles: int | None
    clip: float | None
    method: str
    target_weight: float
    rlrs: int | None
    rlrs_share: float
    seed: int
