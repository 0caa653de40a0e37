"""Scoring a system's output. Nothing here loads Numba."""

import os
from typing import TYPE_CHECKING

from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, load_sentences, name_of
from parsuite.errors import InputError, UsageError
from parsuite.eval.counts import tally
from parsuite.eval.pairing import paired_files
from parsuite.eval.scores import Evaluation, domains_for, summarise

if TYPE_CHECKING:
    from parsuite.model.model import Model


def evaluate(
    gold: Source,
    system: "Source | None" = None,
    *,
    model: "Model | None" = None,
    domains: bool = False,
    domain_key: str | None = None,
    domain_pattern: str | None = None,
    no_punct: bool = False,
    full_labels: bool = False,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    jobs: int | None = None,
) -> Evaluation:
    """Score a `system`'s output, or a `model` on the gold tokens, as the CoNLL 2018 shared task does.

    With `skip_invalid`, a broken tree counts as unannotated: not scored in gold, and wrong in the output.
    """
    if (system is None) == (model is None):
        raise UsageError("Give either a system's output or a model to score.")
    reader = Reader(input_format, encoding, skip_invalid, "unannotated")
    expected = read_filled(gold, reader)
    found_domains = domains_for(expected, domains, domain_key, domain_pattern)
    if model is not None:
        found = model.parse(Corpus(expected), jobs=jobs)._sentences
    else:
        assert system is not None
        found = read_output(gold, system, reader)
    return summarise(tally(expected, found, no_punct=no_punct, full_labels=full_labels), found_domains)


def read_filled(source: Source, reader: Reader) -> Sentences:
    sentences = load_sentences(source, reader)
    if not len(sentences):
        raise InputError(f"There are no sentences in {name_of(source, sentences)}. Check the path.")
    return sentences


def read_output(gold: Source, system: Source, reader: Reader) -> Sentences:
    """Read a system's output. Two folders are paired by the names of their files."""
    if isinstance(gold, str | os.PathLike) and isinstance(system, str | os.PathLike):
        system = paired_files(gold, system, reader)
    return read_filled(system, reader)
