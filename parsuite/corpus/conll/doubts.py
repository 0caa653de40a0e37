"""What is probably a slip in a treebank, although the file can be read."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from parsuite.base.messages import counted, excerpt
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.conll.problems import Fault
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import RELATIONS, UPOS, share_among, without_subtype

_UNIVERSAL_SHARE = 0.7  # of the labels, for a column to be meant as UD
_MOST_LISTED = 5  # uses of one label; more are a convention, and get one line
_SMALL_SET, _COMMON_USES = 100, 100
_FEWEST_VALUES, _MOST_VALUES_PER_FORM = 50, 0.7

_Doubt = tuple[int, str]  # a word, and what is odd about it


def doubts_in(treebank: Sentences) -> list[Fault]:
    """Each file is judged by itself."""
    files = Column.of([frame.file for frame in treebank.frames])
    parts = (treebank.select(np.flatnonzero(files.codes == number)) for number in range(len(files.values)))
    return [doubt for part in parts for doubt in sorted(_doubts_in_file(part), key=lambda each: each.line)]


def warning_of_too_many_values(treebank: Sentences, name: str) -> str | None:
    """Return a warning if a column of labels seems to hold words or ids."""
    values, forms = len(treebank[name].distinct()), treebank["form"].take(treebank.is_annotated(name))
    if name == "feats" or values < _FEWEST_VALUES or values < _MOST_VALUES_PER_FORM * len(forms.distinct()):
        return None
    return (
        f"{name.upper()} has {values:,} distinct values in {counted(len(forms), 'word')}, too many to learn. It may "
        "hold something else: declare the columns with `# global.columns`, or blank this one."
    )


def _doubts_in_file(treebank: Sentences) -> Iterator[Fault]:
    relations, owners = treebank["deprel"].map(without_subtype), treebank.sentence_of_words()
    found = [
        *_odd_labels(treebank["upos"], "UPOS", UPOS),
        *_odd_labels(treebank["xpos"], "XPOS", ()),
        *_odd_labels(relations, "DEPREL", RELATIONS),
        *_misplaced_roots(treebank, relations),
    ]
    for word, message in found:
        yield Fault.at(treebank.frames[owners[word]], word - int(treebank.offsets[owners[word]]), message)
    yield from _odd_comments(treebank)


def _odd_labels(labels: Column, name: str, universal: tuple[str, ...]) -> Iterator[_Doubt]:
    """In a set of the treebank's own, a label is odd if it comes once and is spelt nearly as a common one."""
    uses = Counter(labels.tolist())
    del uses[BLANK]
    is_universal = share_among(labels, universal) >= _UNIVERSAL_SHARE
    usual = universal if is_universal else [label for label in uses if uses[label] >= _COMMON_USES]
    for label, count in uses.items():
        if label in usual or not (is_universal or (count == 1 and len(uses) <= _SMALL_SET)):
            continue
        near = get_close_matches(label.upper(), [each.upper() for each in usual], 1, 0.6 if is_universal else 0.75)
        meant = "".join(f" Is it {each}?" for each in usual if each.upper() in near)
        if is_universal or meant:
            words = np.flatnonzero(labels.codes_in([label]) == 0).tolist()
            others = f" It comes {count:,} times." if count > _MOST_LISTED else ""
            reason = "is not one of UD's" if is_universal else "comes only here"
            for word in words[: 1 if others else None]:
                yield word, f"{name} {excerpt(label)} {reason}.{meant}{others}"


def _misplaced_roots(treebank: Sentences, relations: Column) -> Iterator[_Doubt]:
    if treebank.layout.conllx or share_among(relations, RELATIONS) < _UNIVERSAL_SHARE:
        return
    is_root = relations.codes_in(["root"]) == 0
    for word in np.flatnonzero(is_root & (treebank.heads > 0)).tolist():
        yield word, f"DEPREL is root, but HEAD is {treebank.heads[word]}."
    for word in np.flatnonzero(~is_root & relations.is_annotated() & (treebank.heads == 0)).tolist():
        yield word, f"HEAD is 0, but DEPREL is {excerpt(relations[word])}."


def _odd_comments(treebank: Sentences) -> Iterator[Fault]:
    forms, offsets = treebank["form"].tolist(), treebank.offsets.tolist()
    lines: dict[str, int] = {}
    for frame, start, end in zip(treebank.frames, offsets, offsets[1:], strict=False):
        if not frame.line_per_word:
            continue
        if (name := frame.comment("sent_id")) and lines.setdefault(name, line := frame.comment_line("sent_id")) != line:
            yield Fault(frame.file, line, f"The same sent_id stands on line {lines[name]}.", name)
        tokens = forms[start:end]
        for first, last, form in frame.multiword_tokens():
            tokens[first:last] = [form, *[""] * (last - first - 1)]
        if (text := frame.comment("text")) and "".join(text.split()) != "".join("".join(tokens).split()):
            yield Fault(frame.file, frame.comment_line("text"), "The text differs from the tokens.", name)
