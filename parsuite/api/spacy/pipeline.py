"""The pipeline, and its component, which annotates the tokens that a Doc has."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy import blank
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from parsuite.api.spacy.tokeniser import NAME, Tokeniser, inner_words, sentence_starts
from parsuite.base.arrays import offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.noun_phrases import NO_PHRASE, phrase_heads
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.text.surface import NO_SPACE
from parsuite.corpus.text.tokens import from_tokens
from parsuite.corpus.universal import UPOS
from parsuite.errors import UsageError
from parsuite.model.handle import trained_of
from parsuite.model.loading import load_model
from parsuite.model.model import Model

_FILE = "model.parsuite"
_ASSIGNS = ("pos", "tag", "morph", "lemma", "head", "dep", "is_sent_start")


def pipeline_of(model: Model, language: str) -> Language:
    try:
        nlp = blank(language, config={"nlp": {"tokenizer": {"@tokenizers": NAME}}})
    except ImportError as error:
        raise UsageError(f"spaCy cannot load the language {language!r}. Leave it out, or see: {error}") from error
    nlp.add_pipe(NAME).model_ = model
    return nlp


class _Component:
    model_: Model | None = None  # spaCy takes an attribute `model` for one of its own

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The model makes batches of its own size."""
        predictor = trained_of(self.loaded).predictor
        for batch in _batches(docs):
            starts = sentence_starts(batch, predictor.segmenter)
            words = [list(_words_by_sentence(*pair)) for pair in zip(batch, starts, strict=True)]
            sentences = [sentence for own in words for sentence in own]
            given = from_tokens([[form for _, form in sentence] for sentence in sentences])
            spacing = [BLANK if token.whitespace_ else NO_SPACE for sentence in sentences for token, _ in sentence]
            parsed = sentences_of(self.loaded.parse(Corpus(given.with_cells({"misc": Column.of(spacing)}))))
            for doc, own, bounds in zip(batch, words, pairwise(offsets_of(list(map(len, words)))), strict=True):
                tokens = [token.i for sentence in own for token, _ in sentence]
                _annotate(doc, tokens, parsed.select(np.arange(*bounds)), "head" in predictor.columns)
                yield doc

    def to_disk(self, path: Path, **_: Any) -> None:
        Path(path).mkdir(exist_ok=True)
        self.loaded.save(Path(path, _FILE))

    def from_disk(self, path: Path, **_: Any) -> "_Component":
        self.model_ = Model(load_model(Path(path, _FILE)))
        return self

    def to_bytes(self, **_: Any) -> bytes:
        self.loaded.save(file := io.BytesIO())
        return file.getvalue()

    def from_bytes(self, data: bytes, **_: Any) -> "_Component":
        self.model_ = Model(load_model(io.BytesIO(data)))
        return self

    @property
    def loaded(self) -> Model:
        if self.model_ is None:
            raise UsageError("This pipeline has no model. Make one with parsuite.to_spacy(model).")
        return self.model_


@Language.factory(NAME, assigns=[*(f"token.{name}" for name in _ASSIGNS), "doc.sents"])  # type: ignore[untyped-decorator]
def make_component(nlp: Language, name: str) -> _Component:
    component = _Component()
    nlp.vocab.get_noun_chunks = noun_chunks
    if isinstance(nlp.tokenizer, Tokeniser):
        nlp.tokenizer.component = component
    return component


def _batches(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    batch = []
    tokens = 0
    for doc in docs:
        batch.append(doc)
        if (tokens := tokens + len(doc) + 1) >= BATCH_WORDS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _words_by_sentence(doc: Doc, starts: set[int]) -> Iterator[list[tuple[Token, str]]]:
    """Yield each sentence's words, each with its token. White space is no word."""
    inner = inner_words(doc)
    sentence: list[tuple[Token, str]] = []
    for token in doc:
        if token.i in starts and sentence:
            yield sentence
            sentence = []
        if text := " ".join(token.text.split()):
            sentence += [(token, form) for form in inner.get((token.idx, token.idx + len(token)), [text])]
    if sentence:
        yield sentence


def _annotate(doc: Doc, tokens: list[int], parsed: Sentences, has_trees: bool) -> None:
    """`tokens` has each word's. Of the words of one token, as `zu` and `dem` in `zum`, the highest speaks for it."""
    heads = parsed.head_indices().tolist()

    def depth(word: int) -> int:
        steps = 0
        while (word := heads[word]) >= 0:
            steps += 1
        return steps

    highest: dict[int, int] = {}
    for word, token in enumerate(tokens):
        if token not in highest or depth(word) < depth(highest[token]):
            highest[token] = word
    names = ("upos", "xpos", "lemma", "feats", "deprel")
    cells = list(
        zip(*(["" if cell == BLANK else cell for cell in parsed[name].tolist()] for name in names), strict=True)
    )
    opening = {tokens[first] for first in parsed.offsets[1:-1].tolist()}
    rows = []
    before = tokens[0] if tokens else 0  # white space hangs from the word before it, or from the first
    for token in range(len(doc)):
        upos, xpos, lemma, feats, relation, head = "SPACE", "", "", "", "", before
        if (own := highest.get(token)) is not None:
            upos, xpos, lemma, feats, relation = cells[own]
            head, before = tokens[heads[own]] if heads[own] >= 0 else token, token
        labels = upos if upos in (*UPOS, "SPACE") else "", xpos, lemma, "ROOT" if head == token else relation or "dep"
        morph = doc.vocab.morphology.add(feats if all("=" in feature for feature in feats.split("|")) else "")
        rows.append([morph, *map(doc.vocab.strings.add, labels), (head - token) % 2**64])
    attributes = ["MORPH", "POS", "TAG", "LEMMA", "DEP", "HEAD"][: 6 if has_trees else 4]
    if rows:
        doc.from_array(attributes, np.array(rows, np.uint64)[:, : len(attributes)].copy())
    for spacy_token in () if has_trees else doc[1:]:
        spacy_token.is_sent_start = spacy_token.i in opening
    doc.noun_chunks_iterator = noun_chunks


def noun_chunks(text: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """They are found from the tokens as they are now, as another component may have merged some."""
    tokens = [token for token in text.doc if not token.is_space]
    if not tokens:
        return
    numbers = {token.i: number for number, token in enumerate(tokens, 1)}
    heads = [0 if token.head == token else numbers.get(token.head.i, NO_HEAD) for token in tokens]
    cells = {"upos": Column.of([token.pos_ for token in tokens]), "deprel": Column.of([token.dep_ for token in tokens])}
    words = replace(
        from_tokens([["_"]]), cells=cells, heads=np.array(heads, np.int32), offsets=np.array([0, len(heads)])
    )
    owners = phrase_heads(words)
    bounds = [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(tokens)]
    first, end = (text.start, text.end) if isinstance(text, Span) else (0, len(text))
    for start, stop in pairwise(bounds):
        if owners[start] != NO_PHRASE and first <= tokens[start].i and tokens[stop - 1].i < end:
            yield tokens[start].i, tokens[stop - 1].i + 1, text.doc.vocab.strings.add("NP")
