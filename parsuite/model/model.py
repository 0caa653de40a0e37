"""The Model that users hold."""

import copy
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from parsuite.base.checks import require_choice
from parsuite.base.files import PathOrFile
from parsuite.base.guard import claim_outputs, guarding
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.output import Output
from parsuite.corpus.reading import BATCH_WORDS, Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import InMemory, Source, in_memory, stream_sentences
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.text.texts import CountedTexts, Text, given_texts
from parsuite.errors import InputError, UsageError
from parsuite.learn.templates import HASH_VERSION
from parsuite.model.annotation_record import AnnotationRecord
from parsuite.model.archive import FORMAT_VERSION, write_archive
from parsuite.model.info import ModelInfo
from parsuite.model.kinds.ensemble import Ensemble
from parsuite.model.prediction import Request
from parsuite.model.predictor import Predictor, predicted
from parsuite.model.profile import MOST_OVERLAP, words_as_seen
from parsuite.runtime.dask_cluster import on_cluster
from parsuite.version import __version__

CORRECTIONS = "confidence_corrections"  # the key, among a model's data, of those for the text that it was taught for

_log = logging.getLogger(__name__)
_TAGS = ("lemma", "upos", "xpos", "feats")


class Model:
    """A trained segmenter, tagger and parser. It never changes, so threads can share it.

    Every method blanks the input's annotation, unless `keep` names it: any of `lemma`, `upos`, `xpos`,
    `feats` and, for tagging, `tree`. `keep_tags` names the first four. Kept tags are also what the parser
    sees, and their gaps are filled. `confidence` adds calibrated probabilities to MISC, which `Word.confidence`
    and `Sentence.confidence` read.
    """

    def __init__(self, predictor: Predictor, about: dict[str, Any]) -> None:
        self._predictor, self._about = predictor, about

    @property
    def info(self) -> ModelInfo:
        about = copy.deepcopy(self._about)
        return ModelInfo(
            about.get("format_version", FORMAT_VERSION),
            about["parsuite_version"],
            self._predictor.columns,
            about["settings"],
            about["data"],
        )

    def parse(
        self,
        sentences: InMemory,
        *,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Corpus:
        """Tag and parse a Corpus, lists of tokens, or `conllu.TokenList`s."""
        request = _request(keep, keep_tags, confidence, parse=True)
        return self._collect(in_memory(sentences, self._reader(request)).batches(BATCH_WORDS), request, jobs)

    def tag(
        self,
        sentences: InMemory,
        *,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Corpus:
        """Like `parse`, without the trees."""
        request = _request(keep, keep_tags, confidence, parse=False)
        return self._collect(in_memory(sentences, self._reader(request)).batches(BATCH_WORDS), request, jobs)

    def parse_text(
        self, text: str, *, input_format: str = "text", confidence: bool = False, jobs: int | None = None
    ) -> Corpus:
        """Segment, tag and parse a string: running `text`, a sentence a line (`lines`), or `tokens` as well."""
        return self._collect(self._segmented(text, input_format), Request(confidence=confidence), jobs)

    def parse_texts(
        self,
        texts: Iterable[str | None],
        *,
        ids: Iterable[object] | None = None,
        input_format: str = "text",
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Corpus:
        """Parse many strings, such as a column of a data frame. `to_pandas` then gives each word with its text's id.

        Ids become strings. By default they are a mapping's keys, or count from 1. A missing or empty text has no words.
        """
        batches = self._text_batches(given_texts(texts, ids), input_format, notes_empty=True)
        return self._collect(batches, Request(confidence=confidence), jobs)

    def iter_texts(
        self,
        texts: Iterable[str | None],
        *,
        input_format: str = "text",
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Iterator[Corpus]:
        """Yield a Corpus for each string, in order and in bounded memory. It reads ahead, to parse in batches."""
        numbered = CountedTexts(given_texts(texts, None))
        batches = self._text_batches(numbered, input_format, notes_empty=False)
        return map(Corpus, numbered.each_apart(self._annotate(batches, Request(confidence=confidence), jobs)))

    def segment(self, text: str, *, input_format: str = "text") -> Corpus:
        """Cut a string into sentences and words, as the model's treebank does."""
        return Corpus(Sentences.join(list(self._segmented(text, input_format))))

    def parse_file(
        self,
        source: Source,
        output: PathOrFile,
        *,
        input_format: str = "auto",
        encoding: str | None = None,
        skip_invalid: bool = False,
        text_column: str | None = None,
        id_column: str | None = None,
        domain_column: str | None = None,
        quoting: str | None = None,
        output_format: str | None = None,
        offsets: bool = False,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        """Parse input of any size in bounded memory. `output` is replaced only once it is complete.

        With the address of a Dask `scheduler`, its workers do the parsing.
        With a `text_column`, the input is a table of texts. `quoting` is `minimal` or `none`, for one that can be
        read both ways. The output's suffix gives its format, or else `output_format` does: `conllu`, or for a table of
        words `csv`, `tsv`, `jsonl` or `parquet`. `offsets` adds `TokenRange` to CoNLL-U.
        """
        request = _request(keep, keep_tags, confidence, parse=True)
        columns = TextColumns.of(text_column, id_column, domain_column, quoting)
        reader = replace(self._reader(request, input_format, encoding, skip_invalid), columns=columns)
        self._write(source, reader, Output.of(output, output_format, offsets), request, jobs, scheduler)

    def tag_file(
        self,
        source: Source,
        output: PathOrFile,
        *,
        input_format: str = "auto",
        encoding: str | None = None,
        skip_invalid: bool = False,
        text_column: str | None = None,
        id_column: str | None = None,
        domain_column: str | None = None,
        quoting: str | None = None,
        output_format: str | None = None,
        offsets: bool = False,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        """Like `parse_file`, without the trees."""
        request = _request(keep, keep_tags, confidence, parse=False)
        columns = TextColumns.of(text_column, id_column, domain_column, quoting)
        reader = replace(self._reader(request, input_format, encoding, skip_invalid), columns=columns)
        self._write(source, reader, Output.of(output, output_format, offsets), request, jobs, scheduler)

    def save(self, path: PathOrFile) -> None:
        about = {key: value for key, value in self._about.items() if key != "format_version"}
        write_archive(path, {"hash_version": HASH_VERSION, **about, **self._predictor.state()})

    def __repr__(self) -> str:
        predicts = ", ".join(self._predictor.columns).upper()
        return f"<Model of {predicts}, trained on {self._about['data']['words']:,} words>"

    def _repr_html_(self) -> str:
        return self.info._repr_html_()

    def _warn_if_trained_on(self, gold: Sentences, name: str) -> None:
        if not self._predictor.delexicalized:  # tags alone recur by chance
            overlap = self._predictor.profile.overlap(words_as_seen(gold, False), gold.offsets)
            if overlap > MOST_OVERLAP:
                _log.warning(
                    "The model was trained on %.0f %% of %s, so its scores there are too high.", 100 * overlap, name
                )

    @property
    def _corrections(self) -> Mapping[str, float]:
        return self._about["data"].get(CORRECTIONS, {})

    def _on(self, device: str) -> "Model":
        return Model(self._predictor.on(device), self._about)

    def _noting(self, *, settings: Mapping[str, Any] = {}, data: Mapping[str, Any] = {}) -> "Model":
        """Return the same model, with more said about it."""
        about = {"settings": self._about["settings"] | settings, "data": self._about["data"] | data}
        return Model(self._predictor, self._about | about)

    def _reader(
        self, request: Request, input_format: str = "auto", encoding: str | None = None, skip_invalid: bool = False
    ) -> Reader:
        bad_trees: Literal["invalid", "ignored"] = "invalid" if "head" in request.keep else "ignored"
        return Reader(input_format, encoding, skip_invalid, bad_trees, self._predictor.segmenter, request.unread)

    def _segmented(self, text: str, input_format: str) -> Iterator[Sentences]:
        if not isinstance(text, str):
            raise InputError(f"Expected a string, but got a {type(text).__name__}. For sentences use parse.")
        return self._text_reader(input_format).read_raw_text(text)

    def _annotate(self, batches: Iterable[Sentences], request: Request, jobs: int | None) -> Iterator[Sentences]:
        if request.parse and "head" not in self._predictor.columns:
            _log.warning("This model has no parser, so it only tags.")
        request = replace(request, corrections=self._corrections)
        return (found.written_into(batch) for batch, found in predicted(self._predictor, batches, request, jobs))

    def _write(
        self, source: Source, reader: Reader, output: Output, request: Request, jobs: int | None, scheduler: str | None
    ) -> None:
        with guarding(), on_cluster(scheduler):
            claim_outputs(output.file)
            batches = stream_sentences(source, replace(reader, finds_spans=output.needs_spans))
            output.write(self._annotate(batches, request, jobs), confidence=request.confidence)

    def _text_batches(self, texts: Iterable[Text], input_format: str, *, notes_empty: bool) -> Iterator[Sentences]:
        return self._text_reader(input_format).read_texts(texts, "the given texts", notes_empty=notes_empty)

    def _text_reader(self, input_format: str) -> Reader:
        require_choice("The input format", input_format, ("text", "lines", "tokens"))
        return Reader(input_format, segmenter=self._predictor.segmenter)

    def _collect(self, batches: Iterable[Sentences], request: Request, jobs: int | None) -> Corpus:
        return Corpus(Sentences.join(list(self._annotate(batches, request, jobs))))


def joined_models(members: Sequence[Model], weights: Sequence[float] | None = None) -> Model:
    """Return the ensemble of these models, or the only one as it is."""
    if len(members) == 1:
        return members[0]
    shares, infos = list(weights or [1.0] * len(members)), [each.info for each in members]
    settings = {"kind": "ensemble", "parser": "ensemble", "votes": shares, "members": [each.settings for each in infos]}
    data = {key: value for key, value in infos[0].data.items() if not key.startswith("dev_")}
    if any(each._corrections != members[0]._corrections for each in members):
        data.pop(CORRECTIONS, None)  # those of one member would be wrong for the others
    if record := AnnotationRecord.of_ensemble(each.data for each in infos):
        data |= record.state()
    about = {"settings": settings, "data": data | {"members": [each.data for each in infos]}}
    return Model(Ensemble.of([each._predictor for each in members], shares), {"parsuite_version": __version__, **about})


def _request(keep: Iterable[str], keep_tags: bool, confidence: bool, *, parse: bool) -> Request:
    names = {name.strip().lower() for name in (keep.split(",") if isinstance(keep, str) else keep)} - {""}
    for name in sorted(names):
        require_choice("A column to keep", name, (*_TAGS, "tree"))
    if "tree" in names and parse:
        raise UsageError("Parsing replaces the tree. To keep it and predict the tags, use `tag`.")
    kept = {"head" if name == "tree" else name for name in names}.union(_TAGS if keep_tags else ())
    return Request(parse=parse, keep=kept, confidence=confidence)
