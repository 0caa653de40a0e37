"""The Corpus that users hold: a sequence of sentences, in front of the columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np

from parsuite.checks import require_choice
from parsuite.corpus.confidence import read_confidences
from parsuite.corpus.frame import Frame
from parsuite.corpus.layout import CONLLU_NAMES, Layout
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.files import PathOrFile, write_text
from parsuite.messages import counted

if TYPE_CHECKING:
    from conllu import TokenList


class Word(NamedTuple):
    """One line of a sentence. `head` is None, and a string `_`, where it is not annotated."""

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

    @property
    def confidence(self) -> dict[str, float]:
        """The chance that `upos`, `xpos`, `feats`, `head` and `arc` (head and label) are right, if MISC has it."""
        return {name: value for name, value in read_confidences(self.misc).items() if name != "sentence"}


class Origin(NamedTuple):
    """What a sentence's words and comments leave out: its multiword tokens, empty nodes and further columns."""

    frame: Frame
    layout: Layout
    cells: dict[str, list[str]]


@dataclass(frozen=True)
class Sentence(Sequence[Word]):
    """The words of one sentence, and the comment lines above them."""

    words: tuple[Word, ...]
    comments: tuple[str, ...]
    _origin = None  # no field, so that a copy with other words does not keep it

    @property
    def forms(self) -> list[str]:
        return [word.form for word in self.words]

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


class Corpus(Sequence[Sentence]):
    """An immutable sequence of sentences. Get one from `parsuite.read` or from a model."""

    def __init__(self, sentences: Sentences) -> None:
        self._sentences = sentences

    @property
    def word_count(self) -> int:
        return self._sentences.word_count

    def column(self, name: str) -> list[str]:
        """Return one column, such as `form` or `upos`, over all words, as it is written."""
        require_choice("The column", name.lower(), dict.fromkeys(CONLLU_NAMES + self._sentences.layout.names))
        return self._sentences.strings(name.lower())

    def select(self, sentences: Iterable[int]) -> "Corpus":
        """Return the sentences with these indices, in this order."""
        return Corpus(self._sentences.select(np.arange(len(self))[list(sentences)]))

    def write(self, path: PathOrFile) -> None:
        """Write the corpus in the shape in which it was read; compressed for `.gz`, `.bz2` and `.xz`."""
        write_text(path, self._sentences.formatted())

    def to_conllu(self) -> str:
        """Return what `write` would write."""
        return "".join(self._sentences.formatted())

    def to_tokenlists(self) -> list["TokenList"]:
        """Return the sentences as objects of the `conllu` package, which keeps less of odd comments."""
        import conllu

        text = "".join(replace(self._sentences, layout=Layout()).formatted())
        return list(conllu.parse(text, fields=CONLLU_NAMES))

    def __len__(self) -> int:
        return len(self._sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Sentence | Corpus":
        if isinstance(index, slice):
            return self.select(range(len(self))[index])
        one = self._sentences.select(np.array([range(len(self))[index]]))
        cells: dict[str, list[object]] = {name: list(one.strings(name)) for name in CONLLU_NAMES}
        cells["id"] = one.word_ids().tolist()
        cells["head"] = [None if head == NO_HEAD else head for head in one.heads.tolist()]
        sentence = Sentence(tuple(map(Word._make, zip(*cells.values(), strict=True))), one.frames[0].comments)
        further = {name: one.strings(name) for name in one.layout.names if name not in CONLLU_NAMES}
        object.__setattr__(sentence, "_origin", Origin(one.frames[0], one.layout, further))
        return sentence

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(Sentences.join([self._sentences, other._sentences]))

    def __repr__(self) -> str:
        return f"<Corpus of {counted(len(self), 'sentence')} and {counted(self.word_count, 'word')}>"
