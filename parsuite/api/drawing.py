"""Showing trees."""

import logging
from collections.abc import Iterable
from itertools import islice

from parsuite.api.scoring import read_output
from parsuite.base.checks import whole_number
from parsuite.base.messages import counted, excerpt
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, read_non_empty
from parsuite.errors import InputError, UsageError
from parsuite.eval.counts import tally
from parsuite.report.tree_words import trees_of
from parsuite.report.trees import Drawing

_log = logging.getLogger(__name__)


def show(
    source: Source,
    *,
    gold: "Source | None" = None,
    sentences: int | str | Iterable[int | str] = (),
    errors: bool = False,
    limit: int | None = 10,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Drawing:
    """Draw parses, with their differences from `gold` marked; with `errors`, only those that differ.

    `sentences` are `sent_id`s, numbers from 1, or ranges such as `"3-5"`. Without them the first `limit` are drawn.

    Args:
        source: The parsed corpus.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
    """
    if errors and gold is None:
        raise UsageError("To find errors, give the gold file too: parsuite show GOLD SYSTEM --errors.")
    reader = Reader("auto", encoding, skip_invalid, "unannotated")
    found = read_non_empty(source, reader) if gold is None else read_output(gold, source, reader)
    compared = None if gold is None else tally(read_non_empty(gold, reader), found)
    if not found.is_annotated("head").any():
        _log.warning("%s has no trees. Give CoNLL-U, such as `parsuite parse` writes.", found.name)
    wanted = [sentences] if isinstance(sentences, int | str) else list(sentences)
    numbers = [number for each in wanted for number in _numbers(each, found)]
    trees = trees_of(found, numbers or range(len(found)), compared)
    chosen = (tree for tree in trees if not errors or any(node.is_wrong for node in tree.nodes))
    shown = list(islice(chosen, None if numbers else whole_number("limit", limit or 0, 0) or None))
    if next(chosen, None):
        _log.info(
            "Showing only %s. Choose others with --sentence, or all with --limit 0.",
            counted(len(shown), "sentence"),
        )
    if not shown:
        _log.info("No sentence differs from gold.")
    return Drawing(shown)


def _numbers(wanted: int | str, sentences: Sentences) -> Iterable[int]:
    if isinstance(wanted, str) and (
        named := [at for at, frame in enumerate(sentences.frames) if frame.comment("sent_id") == wanted]
    ):
        return named
    first, _, last = str(wanted).partition("-")
    if first.isdecimal() and (last or first).isdecimal() and 1 <= int(first) <= int(last or first) <= len(sentences):
        return range(int(first) - 1, int(last or first))
    raise InputError(
        f"{sentences.name} has no sentence {excerpt(str(wanted))}. "
        f"Give a sent_id, or a number from 1 to {len(sentences):,}."
    )
