"""The Model that users hold."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from parsuite.base.checks import require_choice
from parsuite.base.files import PathOrFile
from parsuite.base.guard import claim_outputs, guarding
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.output import Format
from parsuite.corpus.reading import BATCH_WORDS, TEXT_FORMATS, Piece, Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import InMemory, Source, in_memory, stream_pieces
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.text.texts import CountedTexts, given_texts
from parsuite.errors import InputError, UsageError
from parsuite.model.handle import Handle
from parsuite.model.info import ModelInfo
from parsuite.model.parsing import Parsing
from parsuite.model.prediction import LEMMA_AND_TAGS, Request
from parsuite.runtime.dask_cluster import on_cluster

_GIVEN_TEXTS = "the given texts"


class Model(Handle):
    """A trained segmenter, tagger and parser. It never changes, so threads can share it.

    Every method blanks the input's annotation, unless `keep` names it: any of `lemma`, `upos`, `xpos`,
    `feats` and, for tagging, `tree`. `keep_tags` names the first four. Kept tags are also what the parser
    sees, and their gaps are filled. `confidence` adds calibrated probabilities to MISC, which `Word.confidence`
    and `Sentence.confidence` read.
    """

    @property
    def info(self) -> ModelInfo:
        """The settings that made the model, and what it was trained on."""
        return self._trained.info

    def parse(
        self,
        sentences: InMemory,
        *,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Corpus:
        """Tag and parse a Corpus, lists of tokens, or `conllu.TokenList`s.

        Args:
            sentences: The words to parse.
            keep_tags: Whether to keep and use the input's LEMMA, UPOS, XPOS and FEATS.
            keep: The columns of the input to keep, among `lemma`, `upos`, `xpos`, `feats` and, in tagging, `tree`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
        """
        request = _request(keep, keep_tags, confidence, parse=True)
        return self._annotated(sentences, request, jobs)

    def tag(
        self,
        sentences: InMemory,
        *,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Corpus:
        """Like `parse`, without the trees.

        Args:
            sentences: The words to tag.
            keep_tags: Whether to keep and use the input's LEMMA, UPOS, XPOS and FEATS.
            keep: The columns of the input to keep, among `lemma`, `upos`, `xpos`, `feats` and, in tagging, `tree`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
        """
        request = _request(keep, keep_tags, confidence, parse=False)
        return self._annotated(sentences, request, jobs)

    def parse_text(
        self, text: str, *, input_format: str = "auto", confidence: bool = False, jobs: int | None = None
    ) -> Corpus:
        """Segment, tag and parse a string.

        Args:
            input_format: `auto` for running text, whose debris is cleaned; `text`, to read it as it stands; `lines` (a
                sentence a line); `tokens` (tokenised too); `html`, `markdown` or `subtitles`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
        """
        reader = self._text_reader(input_format)
        return _collected(
            self._parsing(Request(confidence=confidence), reader, jobs).sentences(_pieces_of(text, reader))
        )

    def parse_texts(
        self,
        texts: Iterable[str | None],
        *,
        ids: Iterable[object] | None = None,
        input_format: str = "auto",
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Corpus:
        """Parse many strings, such as a column of a data frame. `to_pandas` then gives each word with its text's id.

        Ids keep their type. By default they are a mapping's keys, or count from 1. An empty text has no words.

        Args:
            texts: The strings, or a mapping from ids to strings.
            ids: An id for each text.
            input_format: As in `parse_text`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
        """
        reader = self._text_reader(input_format)
        pieces = reader.pieces_of_texts(given_texts(texts, ids), _GIVEN_TEXTS)
        return _collected(self._parsing(Request(confidence=confidence), reader, jobs).sentences(pieces))

    def iter_texts(
        self,
        texts: Iterable[str | None],
        *,
        input_format: str = "auto",
        confidence: bool = False,
        jobs: int | None = None,
    ) -> Iterator[Corpus]:
        """Yield a Corpus for each string, in order and in bounded memory. It reads ahead, to parse in batches.

        Args:
            texts: The strings, which may come from a generator.
            input_format: As in `parse_text`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
        """
        numbered = CountedTexts(given_texts(texts, None))
        reader = self._text_reader(input_format)
        pieces = reader.pieces_of_texts(numbered, _GIVEN_TEXTS, warns_of_gaps=False)
        parsing = self._parsing(Request(confidence=confidence), reader, jobs)
        return map(Corpus, numbered.each_apart(parsing.sentences(pieces)))

    def segment(self, text: str, *, input_format: str = "auto") -> Corpus:
        """Cut a string into sentences and words, as the model's treebank does.

        Args:
            text: The string to cut.
            input_format: As in `parse_text`.
        """
        reader = self._text_reader(input_format)
        return _collected(reader.segmented(_pieces_of(text, reader)))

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
        keep_columns: Iterable[str] = (),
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
        words `csv`, `tsv`, `jsonl`, `parquet` or `xlsx`. `offsets` adds `TokenRange` to CoNLL-U.

        Args:
            source: A corpus, as `parsuite.read` takes it.
            input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
            encoding: The encoding of all files without a byte-order mark; by default UTF-8.
            skip_invalid: Whether to go on past invalid input, and count it.
            id_column: The table's column of ids; by default its rows are numbered.
            domain_column: The table's column of domains.
            keep_columns: Further columns of the table, which a table of words repeats for each word.
            keep_tags: Whether to keep and use the input's LEMMA, UPOS, XPOS and FEATS.
            keep: The columns of the input to keep, among `lemma`, `upos`, `xpos`, `feats` and, in tagging, `tree`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
        """
        request = _request(keep, keep_tags, confidence, parse=True)
        columns = TextColumns.of(text_column, id_column, domain_column, quoting, keep_columns)
        reader = replace(self._reader(request, input_format, encoding, skip_invalid), columns=columns)
        format = Format.of(output, output_format, offsets=offsets, confidence=confidence)
        self._write(source, output, format, self._parsing(request, reader, jobs), scheduler)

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
        keep_columns: Iterable[str] = (),
        quoting: str | None = None,
        output_format: str | None = None,
        offsets: bool = False,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        confidence: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        """Like `parse_file`, without the trees.

        Args:
            source: A corpus, as `parsuite.read` takes it.
            output: The file to write, or `-` for standard output.
            input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
            encoding: The encoding of all files without a byte-order mark; by default UTF-8.
            skip_invalid: Whether to go on past invalid input, and count it.
            text_column: The table's column of texts.
            id_column: The table's column of ids; by default its rows are numbered.
            domain_column: The table's column of domains.
            keep_columns: Further columns of the table, which a table of words repeats for each word.
            quoting: `minimal` or `none`, for a table whose quotes can be read in two ways.
            output_format: `conllu`, `csv`, `tsv`, `jsonl`, `parquet` or `xlsx`, where the output's suffix names none.
            offsets: Whether CoNLL-U says where each word stood in the text.
            keep_tags: Whether to keep and use the input's LEMMA, UPOS, XPOS and FEATS.
            keep: The columns of the input to keep, among `lemma`, `upos`, `xpos`, `feats` and, in tagging, `tree`.
            confidence: Whether to add calibrated probabilities to MISC.
            jobs: How many cores to use; by default all, up to 8.
            scheduler: The address or the file of a Dask scheduler, whose workers then do the work.
        """
        request = _request(keep, keep_tags, confidence, parse=False)
        columns = TextColumns.of(text_column, id_column, domain_column, quoting, keep_columns)
        reader = replace(self._reader(request, input_format, encoding, skip_invalid), columns=columns)
        format = Format.of(output, output_format, offsets=offsets, confidence=confidence)
        self._write(source, output, format, self._parsing(request, reader, jobs), scheduler)

    def save(self, path: PathOrFile) -> None:
        """Write the model to one file, which `parsuite.load` reads.

        Args:
            path: The file to write.
        """
        self._trained.save(path)

    def __repr__(self) -> str:
        predicts = ", ".join(self._trained.predictor.columns).upper()
        return f"<Model of {predicts}, trained on {self._trained.data['words']:,} words>"

    def _repr_html_(self) -> str:
        return self.info._repr_html_()

    def _reader(
        self, request: Request, input_format: str = "auto", encoding: str | None = None, skip_invalid: bool = False
    ) -> Reader:
        bad_trees: Literal["invalid", "ignored"] = "invalid" if "head" in request.keep else "ignored"
        return Reader(
            input_format, encoding, skip_invalid, bad_trees, self._trained.predictor.segmenter, request.unread
        )

    def _text_reader(self, input_format: str) -> Reader:
        require_choice("The input format", input_format, ("auto", *TEXT_FORMATS))
        return Reader(input_format, segmenter=self._trained.predictor.segmenter)

    def _parsing(self, request: Request, reader: Reader, jobs: int | None) -> Parsing:
        return Parsing(self._trained.predictor, self._trained.corrections, request, reader, jobs)

    def _annotated(self, sentences: InMemory, request: Request, jobs: int | None) -> Corpus:
        reader = self._reader(request)
        batches = in_memory(sentences, reader).batches(BATCH_WORDS)
        return _collected(self._parsing(request, reader, jobs).sentences(batches, only_threads=True))

    def _write(
        self, source: Source, output: PathOrFile, format: Format, parsing: Parsing, scheduler: str | None
    ) -> None:
        if columns := parsing.reader.columns:
            if columns.kept and not format.is_table:
                raise UsageError("CoNLL-U has no place for --keep-columns. Write a table, such as -o words.csv.")
            format = format._replace(has_domains=columns.domain is not None, kept=columns.kept)
        parsing.reader.finds_spans = format.offsets or format.is_table
        with guarding(), on_cluster(scheduler):
            claim_outputs(output)
            parsing.write(stream_pieces(source, parsing.reader), format, output)


def _collected(batches: Iterable[Sentences]) -> Corpus:
    return Corpus(Sentences.join(list(batches)))


def _pieces_of(text: str, reader: Reader) -> Iterator[Piece]:
    if not isinstance(text, str):
        raise InputError(f"Expected a string, but got a {type(text).__name__}. For sentences use parse.")
    return reader.pieces_of_string(text)


def _request(keep: Iterable[str], keep_tags: bool, confidence: bool, *, parse: bool) -> Request:
    names = {name.strip().lower() for name in (keep.split(",") if isinstance(keep, str) else keep)} - {""}
    for name in sorted(names):
        require_choice("A column to keep", name, (*LEMMA_AND_TAGS, "tree"))
    if "tree" in names and parse:
        raise UsageError("Parsing replaces the tree. To keep it and predict the tags, use `tag`.")
    kept = {"head" if name == "tree" else name for name in names}.union(LEMMA_AND_TAGS if keep_tags else ())
    return Request(parse=parse, keep=kept, confidence=confidence)
