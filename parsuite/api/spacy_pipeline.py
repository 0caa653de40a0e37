"""A model as a spaCy pipeline. spaCy finds its factory through the package's entry point."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy import blank
from spacy.language import Language
from spacy.tokens import Doc

from parsuite.corpus.corpus import Corpus, Sentence, Word, ancestors_of
from parsuite.corpus.universal import UPOS
from parsuite.errors import UsageError
from parsuite.model.loading import load_model
from parsuite.model.model import Model

_FILE = "model.parsuite"


def pipeline_of(model: Model, language: str) -> Language:
    try:
        nlp = blank(language)
    except ImportError as error:
        raise UsageError(f"spaCy cannot load the language {language!r}. Leave it out, or see: {error}") from error
    nlp.add_pipe("parsuite").model_ = model
    return nlp


class _Component:
    """Replaces a Doc by one of the same text, with the model's tokens, sentences and annotation."""

    model_: Model | None = None  # spaCy takes an attribute `model` for one of its own

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The model makes batches of its own size."""
        waiting: deque[tuple[Doc, str]] = deque()

        def texts() -> Iterator[str]:
            for doc in docs:
                waiting.append((doc, doc.text))
                yield waiting[-1][1]

        for parsed in self._model.iter_texts(texts(), input_format="text"):
            yield _as_doc(*waiting.popleft(), parsed)

    def to_disk(self, path: Path, **_: Any) -> None:
        Path(path).mkdir(exist_ok=True)
        self._model.save(Path(path, _FILE))

    def from_disk(self, path: Path, **_: Any) -> "_Component":
        self.model_ = Model(load_model(Path(path, _FILE)))
        return self

    def to_bytes(self, **_: Any) -> bytes:
        self._model.save(file := io.BytesIO())
        return file.getvalue()

    def from_bytes(self, data: bytes, **_: Any) -> "_Component":
        self.model_ = Model(load_model(io.BytesIO(data)))
        return self

    @property
    def _model(self) -> Model:
        if self.model_ is None:
            raise UsageError("This pipeline has no model. Make one with parsuite.to_spacy(model).")
        return self.model_


@Language.factory("parsuite", retokenizes=True)  # type: ignore[untyped-decorator]
def make_component(nlp: Language, name: str) -> _Component:
    return _Component()


class _Token(NamedTuple):
    """`word` is None for white space. `head` is where its head starts in the text."""

    start: int
    end: int
    word: Word | None
    head: int
    opens_sentence: bool = False


def _as_doc(old: Doc, text: str, parsed: Corpus) -> Doc:
    tokens = _with_white_space([token for sentence in parsed for token in _tokens_of(sentence)], text)
    numbers = {token.start: at for at, token in enumerate(tokens)}
    follows = [*(token.start for token in tokens[1:]), len(text)][: len(tokens)]

    def column(name: str, of_space: str = "") -> list[str]:
        cells = (getattr(token.word, name) if token.word else of_space for token in tokens)
        return ["" if cell == "_" else cell for cell in cells]

    annotation: dict[str, Any] = {"sent_starts": [token.opens_sentence or not at for at, token in enumerate(tokens)]}
    if any(token.word and token.word.head is not None for token in tokens):
        heads = [numbers[token.head] for token in tokens]
        relations = ["ROOT" if heads[at] == at else each or "dep" for at, each in enumerate(column("deprel"))]
        annotation = {"heads": heads, "deps": relations}
    doc = Doc(
        old.vocab,
        words=[text[token.start : token.end] for token in tokens],
        spaces=[token.end < start for token, start in zip(tokens, follows, strict=True)],
        user_data=old.user_data,
        pos=[tag if tag in (*UPOS, "SPACE") else "" for tag in column("upos", "SPACE")],
        tags=column("xpos"),
        lemmas=column("lemma"),
        morphs=[feats if all("=" in each for each in feats.split("|")) else "" for feats in column("feats")],
        **annotation,
    )
    doc._context = old._context  # noqa: SLF001 (spaCy has no other way to keep it for `as_tuples`)
    return doc


def _tokens_of(sentence: Sentence) -> Iterator[_Token]:
    """Words that share their letters, as `zu` and `dem` do in `zum`, are one token: that of the highest of them."""

    def depth(word: Word) -> int:
        return sum(1 for _ in ancestors_of(word))

    sharing: dict[tuple[Any, Any], list[Word]] = {}
    for word in sentence:
        sharing.setdefault((word.start, word.end), []).append(word)
    for (start, end), words in sharing.items():
        word = min(words, key=depth) if words[1:] else words[0]
        head = word.parent or word
        yield _Token(start, end, word, head.start or 0, opens_sentence=words[0].id == 1)


def _with_white_space(tokens: list[_Token], text: str) -> list[_Token]:
    """spaCy keeps one space after a token, and makes a token of any other white space."""
    found, at = list[_Token](), 0
    for number, token in enumerate([*tokens, None]):
        start = len(text) if token is None else token.start
        at += bool(found) and at < start and text[at] == " "
        if at < start:
            found.append(_Token(at, start, None, tokens[max(number - 1, 0)].start if tokens else 0))
        if token is not None:
            found.append(token._replace(opens_sentence=token.opens_sentence and number > 0))
            at = token.end
    return found
