"""The aspects in which two treebanks may differ: a choice that each makes, and the contexts in which it is made."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parsuite.auditing.features import ABSENT, by_feature
from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.surface import written_tokens
from parsuite.corpus.universal import without_subtype
from parsuite.words.normal import plain_text

SUBTYPES = "subtypes"  # the aspect of relations that differ only after the colon

_LONGEST_JOINED = 3  # tokens


class Aspect(NamedTuple):
    """A treebank makes a choice at each of these `words`. It is compared with the other's in each of the `contexts`.

    Choices of a closed set, such as tags, are compared without any context too.
    """

    column: str
    words: Longs
    choices: Column
    contexts: Sequence[Column]
    is_closed: bool = True

    def where(self, kept: Bools) -> "Aspect":
        contexts = [each.take(kept) for each in self.contexts]
        return self._replace(words=self.words[kept], choices=self.choices.take(kept), contexts=contexts)


def aspects_of(both: Sentences) -> Iterator[Aspect]:
    """`both` is the two treebanks, joined."""
    words, forms = np.arange(both.word_count), both["form"].map(lambda form: plain_text(form).lower())
    tags = both["upos"] if both.is_annotated("upos").any() else both["xpos"]
    relations, tagged_forms = both["deprel"].map(without_subtype), _described("{} ({})", forms, tags)
    as_relation = _described("{} ({})", forms, relations)
    yield Aspect("upos", words, both["upos"], [as_relation]).where(both.is_annotated("upos"))
    yield Aspect("xpos", words, both["xpos"], [tagged_forms]).where(both.is_annotated("xpos"))
    for name, values in by_feature(both["feats"]).items():
        choices = values.map(lambda value: f"no {name}" if value == ABSENT else f"{name}={value}")  # noqa: B023
        yield Aspect("feats", words, choices, [tagged_forms, tags]).where(both.in_file_with("feats"))
    lemmas = Aspect("lemma", words, _lemma_kinds(both), [tagged_forms], is_closed=False)
    yield lemmas.where(both.is_annotated("lemma"))
    yield from _of_trees(both, forms, tags, relations)
    yield _of_tokens(both)


def _of_trees(both: Sentences, forms: Column, tags: Column, relations: Column) -> Iterator[Aspect]:
    words, heads = np.arange(both.word_count), both.head_indices()
    head_forms, head_tags = forms.take(heads.clip(0)), tags.take(heads.clip(0))
    sides = Column(("to the left", "to the right"), (heads > words).astype(np.int32))
    under = [
        _described("{} ({}) under a {} {}", forms, tags, head_tags, sides),
        _described("a {} under {} ({}) {}", tags, head_forms, head_tags, sides),
        _described("a {} under a {} {}", tags, head_tags, sides),
    ]
    labelled = (heads >= 0) & both.is_annotated("deprel")
    yield Aspect("deprel", words, relations, under).where(labelled)
    yield Aspect(
        SUBTYPES, words, both["deprel"], [_described("{} as {}", context, relations) for context in under]
    ).where(labelled)
    yield Aspect("head", words, sides.map("head {}".format), [relations], is_closed=False).where(labelled)
    following = np.roll(words, -1)
    links = (heads == following) + 2 * (heads[following] == words)
    choices = Column(("neither heads the other", "the second heads the first", "the first heads the second"), links)
    pairs = [_described("{} {}", forms, forms.take(following))]
    is_attached = both.is_annotated("head")
    inside = is_attached & is_attached[following] & (both.word_ids()[following] > 1)
    yield Aspect("head", words, choices, pairs, is_closed=False).where(inside)


def _of_tokens(both: Sentences) -> Aspect:
    """Compare how each string is cut. The strings are all tokens, and all runs of a few without a space between."""
    found = []
    for tokens in written_tokens(both):
        for at, first in enumerate(tokens):
            kind = "a multiword token" if len(first.words) > 1 else "one word"
            found.append((first.first_word, first.form, kind))
            joined = first.form
            for before, token in zip(tokens[at:], tokens[at + 1 : at + _LONGEST_JOINED], strict=False):
                if before.spaced:
                    break
                joined += token.form
                found.append((first.first_word, joined, "several tokens"))
    words, strings, choices = zip(*found, strict=True)
    plain = Column.of(strings).map(lambda string: plain_text(string).lower())
    return Aspect("tokens", np.array(words), Column.of(choices), [plain, plain.map(_pattern)], is_closed=False)


def _pattern(string: str) -> str:
    return "like " + re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", string))


def _lemma_kinds(both: Sentences) -> Column:
    def kind(form: str, lemma: str) -> str:
        if lemma.lower() != form.lower():
            return "another word" if lemma != BLANK else BLANK
        return "the form, in lower case" if lemma == lemma.lower() else "the form, with capitals"

    return Column.of(list(map(kind, both["form"].tolist(), both["lemma"].tolist())))


def _described(template: str, *columns: Column) -> Column:
    """Fill in the template once for each combination of values."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        _, firsts, combined = np.unique(
            combined * len(column.values) + column.codes, return_index=True, return_inverse=True
        )
    return Column.of(list(map(template.format, *(each.take(firsts).tolist() for each in columns)))).take(combined)
