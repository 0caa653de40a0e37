"""The Corpus that users hold: a sequence of sentences, in front of the columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, cast, overload

import numpy as np

from parsuite.base.checks import require_choice
from parsuite.base.files import PathOrFile, write_text
from parsuite.base.messages import counted
from parsuite.corpus.column import Column
from parsuite.corpus.confidence import read_confidences
from parsuite.corpus.conll.layout import CONLLU_NAMES, Layout
from parsuite.corpus.documents import DocumentPlace, has_domains
from parsuite.corpus.frame import Frame
from parsuite.corpus.noun_phrases import NO_PHRASE, phrase_heads
from parsuite.corpus.output import Format
from parsuite.corpus.review_marks import is_unchecked
from parsuite.corpus.sampling import selected_with_domains
from parsuite.corpus.sentences import NO_HEAD, NO_SPAN, Sentences
from parsuite.corpus.tables.typed_files import to_pandas
from parsuite.corpus.tables.words import numbered_cells
from parsuite.corpus.text.spans import spans_in
from parsuite.corpus.text.surface import Written, written_tokens
from parsuite.corpus.universal import feature_values
from parsuite.errors import UsageError

if TYPE_CHECKING:
    from conllu import TokenList
    from pandas import DataFrame


class _Fields(NamedTuple):
    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int | None
    deprel: str
    deps: str
    misc: str


class Word(_Fields):
    """One line of a sentence. `head` is None, and a string `_`, where it is not annotated.

    A word that came from a Corpus knows its sentence, which takes no part in comparing it.

    Attributes:
        id: Its number in the sentence, from 1.
        form, lemma, upos, xpos, feats, deprel, deps, misc: CoNLL-U's fields of those names, as they are written.
    """

    _sentence: "Sentence | None" = None

    @property
    def parent(self) -> "Word | None":
        """Its head, or None for the root."""
        return self._words[self.head - 1] if self.head else None

    @property
    def children(self) -> list["Word"]:
        return [word for word in self._words if word.head == self.id]

    @property
    def subtree(self) -> list["Word"]:
        """Itself and all the words below it, in their order."""
        children: dict[int | None, list[Word]] = {}
        for word in self._words:
            children.setdefault(word.head, []).append(word)
        found = [self]
        for word in found:
            found += children.pop(word.id, [])
        return sorted(found)

    @property
    def morph(self) -> dict[str, str]:
        """FEATS as a mapping, such as `{"Number": "Plur"}`."""
        return feature_values(self.feats)

    @property
    def start(self) -> int | None:
        """Where it starts in the text that it was cut from, in characters. None if that is not known."""
        return self._span[0]

    @property
    def end(self) -> int | None:
        return self._span[1]

    @property
    def _span(self) -> Sequence[int | None]:
        origin = origin_of(self._sentence)
        return origin.spans[self.id - 1] if origin and origin.spans[self.id - 1][0] != NO_SPAN else (None, None)

    @property
    def _words(self) -> tuple["Word", ...]:
        if self._sentence is None:
            raise UsageError(f"The word {self.form!r} belongs to no sentence. Take it from a Corpus.")
        return self._sentence.words

    @property
    def confidence(self) -> dict[str, float]:
        """The chance that `upos`, `xpos`, `feats`, `head` and `arc` (head and label) are right, if MISC has it."""
        return {name: value for name, value in read_confidences(self.misc).items() if name != "sentence"}


class MultiwordToken(NamedTuple):
    """A token such as `don't`, with the words that it stands for."""

    form: str
    words: tuple[Word, ...]


class NounPhrase(NamedTuple):
    """A noun or a pronoun with the modifiers next to it, such as `the old ferry`.

    Attributes:
        text: The phrase as it is written, with single spaces.
        words: Its words, in order.
        head: The noun or the pronoun.
    """

    text: str
    words: tuple[Word, ...]
    head: Word

    @property
    def start(self) -> int | None:
        """Where it starts in the text that it was cut from, in characters. None if that is not known."""
        return self.words[0].start

    @property
    def end(self) -> int | None:
        return self.words[-1].end


class Origin(NamedTuple):
    """What a sentence's words and comments leave out: its multiword tokens, empty nodes and further columns."""

    frame: Frame
    layout: Layout
    cells: dict[str, list[str]]
    spans: list[list[int]]


@dataclass(frozen=True)
class Sentence(Sequence[Word]):
    """The words of one sentence, and the comment lines above them.

    Attributes:
        words: Its words in order, without multiword tokens and empty nodes.
        comments: The lines above it, each with its `#`.
    """

    words: tuple[Word, ...]
    comments: tuple[str, ...]
    _origin = cast(Origin | None, None)  # no field, so that a copy with other words does not keep it

    @property
    def forms(self) -> list[str]:
        return [word.form for word in self.words]

    @property
    def root(self) -> Word | None:
        return next((word for word in self.words if word.head == 0), None)

    @property
    def text(self) -> str:
        """Its `# text`, or else its tokens with spaces between them."""
        tokens = self.forms
        for token in reversed(self.multiword_tokens):
            tokens[token.words[0].id - 1 : token.words[-1].id] = [token.form]
        return Frame(self.comments, (), "", 0).comment("text") or " ".join(tokens)

    @property
    def multiword_tokens(self) -> list[MultiwordToken]:
        ranges = self._origin.frame.multiword_tokens() if self._origin else ()
        return [MultiwordToken(form, self.words[start:end]) for start, end, form in ranges]

    @property
    def noun_phrases(self) -> list[NounPhrase]:
        """Its base noun phrases, in order. They need UD's tags and relations."""
        cells = {
            name: Column.of([getattr(word, name) for word in self.words]) for name in ("form", "upos", "deprel", "misc")
        }
        heads = np.array([NO_HEAD if word.head is None else word.head for word in self.words], np.int32)
        frame = self._origin.frame if self._origin else Frame(self.comments, (), "", 0)
        alone = Sentences(cells, heads, np.array([0, len(self)]), [frame], Layout())
        (tokens,) = written_tokens(alone)
        phrases = []
        for head, members in groupby(range(len(self)), phrase_heads(alone).tolist().__getitem__):
            if head != NO_PHRASE:
                words = tuple(self.words[at] for at in members)
                phrases.append(NounPhrase(_text_of(words, tokens), words, self.words[head]))
        return phrases

    @property
    def confidence(self) -> float | None:
        """The chance that the whole tree is right, if MISC has it."""
        return read_confidences(self.words[0].misc).get("sentence")

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, index: int) -> Word:  # type: ignore[override]
        return self.words[index]

    def __repr__(self) -> str:
        return f"<Sentence {' '.join(self.forms)!r}>"

    def _repr_svg_(self) -> str:
        import parsuite  # drawing is a layer above this one, so it is reached as a user would reach it

        return parsuite.show([self]).svg


def _text_of(words: Sequence[Word], tokens: Iterable[Written]) -> str:
    """Of a token that lies partly outside, such as `zum`, only the words inside are written."""
    inside = range(words[0].id - 1, words[-1].id)
    text = ""
    for token in tokens:
        if own := [word for at, word in enumerate(token.words, token.first_word) if at in inside]:
            joint = "" if "".join(token.words) == token.form else " "
            text += (token.form if len(own) == len(token.words) else joint.join(own)) + token.space
    return text.rstrip()


class Corpus(Sequence[Sentence]):
    """An immutable sequence of sentences. Get one from `parsuite.read` or from a model."""

    def __init__(self, sentences: Sentences) -> None:
        self._sentences = sentences

    @property
    def word_count(self) -> int:
        return self._sentences.word_count

    def column(self, name: str) -> list[str]:
        """Return one column, such as `form` or `upos`, over all words, as it is written.

        Args:
            name: The column's name in CoNLL-U, in any letter case.
        """
        require_choice("The column", name.lower(), dict.fromkeys(CONLLU_NAMES + self._sentences.layout.names))
        return self._sentences.strings(name.lower())

    def select(self, sentences: Iterable[int]) -> "Corpus":
        """Return the sentences with these indices, in this order. Each stays in its document and its domain.

        Args:
            sentences: Indices from 0.
        """
        return Corpus(selected_with_domains(self._sentences, np.arange(len(self))[list(sentences)]))

    def write(self, path: PathOrFile) -> None:
        """Write the corpus in the shape in which it was read, or as the table of words that the suffix names.

        It is compressed for `.gz`, `.bz2`, `.xz` and `.zst`.

        Args:
            path: The file to write.
        """
        format = Format.of(path, confidence=self._has_confidences)
        if format.is_table:
            if is_unchecked(self._sentences).any():
                raise UsageError("A table would lose the marks on the words that are still to check. Write CoNLL-U.")
            format = format._replace(has_domains=has_domains(self._sentences.frames))
            format.write([format.formatted(self._sentences, DocumentPlace())], path)
        else:
            write_text(path, self._sentences.formatted())

    def to_conllu(self) -> str:
        """Return what `write` would write."""
        return "".join(self._sentences.formatted())

    def to_pandas(self) -> "DataFrame":
        """Return a table with a row for each word, and with the confidences if it has any."""
        format = Format("parquet", confidence=self._has_confidences, has_domains=has_domains(self._sentences.frames))
        return to_pandas(numbered_cells(format.cells(self._sentences, DocumentPlace()), 1))

    @property
    def _has_confidences(self) -> bool:
        return any(map(read_confidences, self._sentences["misc"].compact().values))

    def to_tokenlists(self) -> list["TokenList"]:
        """Return the sentences as objects of the `conllu` package, which keeps less of odd comments."""
        import conllu

        text = "".join(self._sentences.in_layout(Layout()).formatted())
        return list(conllu.parse(text, fields=CONLLU_NAMES))

    def __len__(self) -> int:
        return len(self._sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Sentence | Corpus":
        if isinstance(index, slice):
            chosen = np.arange(len(self))[index]
            # Plain slices add no comments, so that they join up to the whole again.
            return self.select(chosen) if index.step not in (None, 1) else Corpus(self._sentences.select(chosen))
        one = self._sentences.select(np.array([range(len(self))[index]]))
        cells: dict[str, list[object]] = {name: list(one.strings(name)) for name in CONLLU_NAMES}
        cells["id"] = one.word_ids().tolist()
        cells["head"] = [None if head == NO_HEAD else head for head in one.heads.tolist()]
        sentence = Sentence(tuple(map(Word._make, zip(*cells.values(), strict=True))), one.frames[0].comments)
        further = {name: one.strings(name) for name in one.layout.names if name not in CONLLU_NAMES}
        object.__setattr__(sentence, "_origin", Origin(one.frames[0], one.layout, further, spans_in(one).tolist()))
        for word in sentence.words:
            object.__setattr__(word, "_sentence", sentence)
        return sentence

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(Sentences.join([self._sentences, other._sentences]))

    def __repr__(self) -> str:
        return f"<Corpus of {counted(len(self), 'sentence')} and {counted(self.word_count, 'word')}>"


# For other modules. These are functions, as a public attribute would be promised to users.


def sentences_of(corpus: Corpus) -> Sentences:
    return corpus._sentences  # noqa: SLF001


def origin_of(sentence: object) -> Origin | None:
    """Return what a sentence has beside its words, if it was taken from a corpus."""
    return getattr(sentence, "_origin", None)
