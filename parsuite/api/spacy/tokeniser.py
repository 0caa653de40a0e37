"""The pipeline's tokeniser, which cuts a text into the model's words and sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.rules import Segmenter
from parsuite.corpus.text.texts import CountedTexts, given_texts
from parsuite.errors import UsageError
from parsuite.model.handle import trained_of

NAME = "parsuite"

_INNER_WORDS = "parsuite.inner_words"  # among a Doc's user data
_BATCH_TEXTS = 256


@registry.tokenizers(NAME)  # type: ignore[untyped-decorator]
def make_tokeniser() -> Callable[[Language], "Tokeniser"]:
    return Tokeniser


class Tokeniser:
    """The pipeline's `component` has the model, and saves it."""

    component: Any = None

    def __init__(self, nlp: Language) -> None:
        self.vocab = nlp.vocab
        nlp.pipe = partial(_pipe, nlp)

    def __call__(self, text: str) -> Doc:
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str], batch_size: int = _BATCH_TEXTS) -> Iterator[Doc]:
        if self.component is None:
            raise UsageError("This pipeline lacks the component `parsuite`, whose model cuts the text. Keep it in.")
        for batch in minibatch(texts, batch_size):
            yield from map(self._doc, batch, _segmented(batch, trained_of(self.component.loaded).predictor.segmenter))

    def _doc(self, text: str, sentences: Sentences) -> Doc:
        """spaCy keeps one space after a token, and makes a token of any other white space."""
        tokens: list[tuple[int, int, list[str]]] = []
        opening = set(sentences.offsets[1:-1].tolist())
        sentence_starts = {0}
        spans = [] if sentences.spans is None else sentences.spans.tolist()
        for word, (form, (start, end)) in enumerate(zip(sentences["form"].tolist(), spans, strict=True)):
            if tokens and (start < tokens[-1][1] or start == end):  # it has no letters of its own
                tokens[-1] = tokens[-1][0], max(end, tokens[-1][1]), [*tokens[-1][2], form]
                continue
            tokens += _white_space(text, tokens, start)
            sentence_starts |= {len(tokens)} if word in opening else set()
            tokens.append((start, end, [form]))
        tokens += _white_space(text, tokens, len(text))
        follows = [*(start for start, _, _ in tokens[1:]), len(text)]
        doc = Doc(
            self.vocab,
            words=[text[start:end] for start, end, _ in tokens],
            spaces=[end < start for (_, end, _), start in zip(tokens, follows, strict=False)],
            sent_starts=[at in sentence_starts for at in range(len(tokens))],
        )
        if shared := [token for token in tokens if len(token[2]) > 1]:
            doc.user_data[_INNER_WORDS] = shared
        return doc

    def to_disk(self, path: Path, **_: Any) -> None:
        pass

    def from_disk(self, path: Path, **_: Any) -> "Tokeniser":
        return self

    def to_bytes(self, **_: Any) -> bytes:
        return b""

    def from_bytes(self, data: bytes, **_: Any) -> "Tokeniser":
        return self


def _pipe(nlp: Language, texts: Iterable[Any], *, as_tuples: bool = False, **options: Any) -> Iterator[Any]:
    """Stand in for `nlp.pipe`, which would cut each text alone. A batch is cut several times as fast."""

    def cut() -> Iterator[Any]:
        for batch in minibatch(texts, _BATCH_TEXTS):
            given = [item[0] if as_tuples else item for item in batch]
            is_own = isinstance(nlp.tokenizer, Tokeniser)
            if is_own and all(isinstance(text, str) and len(text) <= nlp.max_length for text in given):
                given = list(nlp.tokenizer.pipe(given))
            yield from ((doc, item[1]) if as_tuples else doc for doc, item in zip(given, batch, strict=True))

    return type(nlp).pipe(nlp, cut(), as_tuples=as_tuples, **options)


def _white_space(text: str, tokens: list[tuple[int, int, list[str]]], end: int) -> list[tuple[int, int, list[str]]]:
    start = tokens[-1][1] + text.startswith(" ", tokens[-1][1]) if tokens else 0
    return [(start, end, [])] if start < end else []


def _segmented(texts: Sequence[str], segmenter: Segmenter) -> Iterator[Sentences]:
    numbered = CountedTexts(given_texts(texts, None))
    reader = Reader("text", segmenter=segmenter)
    return numbered.each_apart(
        reader.segmented(reader.pieces_of_texts(numbered, "the given texts", warns_of_gaps=False))
    )


def inner_words(doc: Doc) -> dict[tuple[int, int], list[str]]:
    """Return the words of each token that does not spell them, by where it starts and ends."""
    return {(start, end): list(words) for start, end, words in doc.user_data.get(_INNER_WORDS, ())}


def sentence_starts(docs: Sequence[Doc], segmenter: Segmenter) -> Iterator[set[int]]:
    """Yield the tokens that start a sentence. Where a Doc leaves that open, the segmenter decides."""
    are_open = [not doc.has_annotation("SENT_START", require_complete=True) for doc in docs]
    segmented = _segmented([doc.text for doc, is_open in zip(docs, are_open, strict=True) if is_open], segmenter)
    for doc, is_open in zip(docs, are_open, strict=True):
        sentences = next(segmented) if is_open else None
        found = (
            set(sentences.spans[sentences.offsets[1:-1], 0].tolist())
            if sentences and sentences.spans is not None
            else ()
        )
        yield {token.i for token in doc if token.is_sent_start or (token.is_sent_start is None and token.idx in found)}
