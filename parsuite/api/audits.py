"""Auditing a treebank: alone for slips, or against another for differences of convention."""

import logging

from parsuite.auditing.conventions import compare_conventions
from parsuite.auditing.differences import Conventions
from parsuite.auditing.findings import Audit
from parsuite.auditing.heads import LONGEST_SENTENCE
from parsuite.auditing.judges import Judges
from parsuite.auditing.suspects import ranked_suspects
from parsuite.base.checks import whole_number
from parsuite.base.messages import counted
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.errors import InputError
from parsuite.model.training.trainable import check_tag_counts, mention_doubts
from parsuite.runtime.progress import progress_bars

_log = logging.getLogger(__name__)
_FEWEST_WORDS, _FEWEST_SENTENCES = 500, 10
_FEW_WORDS = 5_000


def audit(
    treebank: Source,
    *,
    against: "Source | None" = None,
    limit: int | None = 200,
    encoding: str | None = None,
    skip_invalid: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Audit | Conventions:
    """List the likeliest errors in a treebank's tags, features, heads and relations. The treebank is only read.

    With `against`, list the systematic differences between the two treebanks instead.
    At most `limit` are listed; 0 or None lists all.

    Args:
        treebank: The annotated corpus to look through.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
        seed: Fixes whatever is random.
        jobs: How many cores to use; by default all, up to 8.
        progress: Whether to show progress bars.
    """
    limit, seed = whole_number("limit", limit or 0, 0) or None, whole_number("seed", seed, 0)
    reader = Reader("auto", encoding, skip_invalid)
    sentences = _auditable(treebank, reader)
    if against is not None:
        return compare_conventions(sentences, _auditable(against, reader), limit)
    check_tag_counts(sentences, sentences.name)
    if (long := int((sentences.lengths > LONGEST_SENTENCE).sum())) and sentences.is_annotated("head").any():
        _log.info("The heads are not judged in %s of more than %d words.", counted(long, "sentence"), LONGEST_SENTENCE)
    with progress_bars(progress):
        suspects = ranked_suspects(sentences, Judges(sentences, seed, jobs).judgements(), limit)
    return Audit(suspects, sentences.word_count, {"limit": limit, "seed": seed}, sentences)


def _auditable(source: Source, reader: Reader) -> Sentences:
    treebank = read_non_empty(source, reader)
    words = int(treebank.has_tag_or_head().sum())
    if not words:
        raise InputError(f"{treebank.name} has no tags and no heads. Give an annotated treebank.")
    if words < _FEWEST_WORDS or len(treebank) < _FEWEST_SENTENCES:
        raise InputError(
            f"{treebank.name} is too small to audit: it has {counted(words, 'annotated word')} in "
            f"{counted(len(treebank), 'sentence')}, and it takes {_FEWEST_WORDS} words in {_FEWEST_SENTENCES} "
            "sentences to learn its habits. Give a larger treebank of the same conventions with it."
        )
    mention_doubts(treebank)
    if words < _FEW_WORDS:
        _log.warning(
            "%s has only %s, so the audit will miss much, and suspect what is merely rare.",
            treebank.name,
            counted(words, "annotated word"),
        )
    return treebank
