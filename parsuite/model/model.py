"""The Model that users hold."""

import copy
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from parsuite.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import BATCH_WORDS, Reader
from parsuite.corpus.sentences import Sentences, format_batches
from parsuite.corpus.sources import InMemory, Source, in_memory, stream_sentences
from parsuite.corpus.tokens import from_tokens
from parsuite.errors import ModelError, UsageError, require_choice
from parsuite.files import PathLike, write_text
from parsuite.learn.templates import HASH_VERSION
from parsuite.model.archive import FORMAT_VERSION, open_archive, write_archive
from parsuite.model.info import ModelInfo
from parsuite.model.pipeline import Pipeline
from parsuite.progress import in_threads, task
from parsuite.words.spelling import spelling_attributes

_TAGS = ("lemma", "upos", "xpos", "feats")


class Model:
    """A trained tagger and parser. It never changes, so threads can share it.

    Every method blanks the input's annotation, unless `keep` names it: any of `lemma`, `upos`, `xpos`,
    `feats` and, for tagging, `tree`. `keep_tags` names the first four. Kept tags are also what the parser
    sees, and their gaps are filled.
    """

    def __init__(self, pipeline: Pipeline, about: dict[str, Any]) -> None:
        self._pipeline, self._about = pipeline, about

    @property
    def info(self) -> ModelInfo:
        about = copy.deepcopy(self._about)
        return ModelInfo(
            FORMAT_VERSION, about["parsuite_version"], self._pipeline.columns, about["settings"], about["data"]
        )

    def parse(
        self, sentences: InMemory, *, keep_tags: bool = False, keep: Iterable[str] = (), jobs: int | None = None
    ) -> Corpus:
        """Tag and parse a Corpus, lists of tokens, or `conllu.TokenList`s."""
        batches = in_memory(sentences, Reader(bad_trees="ignored")).batches(BATCH_WORDS)
        return self._collect(batches, True, _kept(keep, keep_tags, parse=True), jobs)

    def tag(
        self, sentences: InMemory, *, keep_tags: bool = False, keep: Iterable[str] = (), jobs: int | None = None
    ) -> Corpus:
        """Like `parse`, without the trees."""
        batches = in_memory(sentences, Reader(bad_trees="ignored")).batches(BATCH_WORDS)
        return self._collect(batches, False, _kept(keep, keep_tags, parse=False), jobs)

    def parse_file(
        self,
        source: Source,
        output: PathLike,
        *,
        input_format: str = "auto",
        encoding: str | None = None,
        skip_invalid: bool = False,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        jobs: int | None = None,
    ) -> None:
        """Parse input of any size in bounded memory. `output` is replaced only once it is complete."""
        reader = Reader(input_format, encoding, skip_invalid, "ignored")
        self._stream(stream_sentences(source, reader), output, True, _kept(keep, keep_tags, parse=True), jobs)

    def tag_file(
        self,
        source: Source,
        output: PathLike,
        *,
        input_format: str = "auto",
        encoding: str | None = None,
        skip_invalid: bool = False,
        keep_tags: bool = False,
        keep: Iterable[str] = (),
        jobs: int | None = None,
    ) -> None:
        """Like `parse_file`, without the trees."""
        kept = _kept(keep, keep_tags, parse=False)
        reader = Reader(input_format, encoding, skip_invalid, "invalid" if "head" in kept else "ignored")
        self._stream(stream_sentences(source, reader), output, False, kept, jobs)

    def save(self, path: PathLike) -> None:
        write_archive(path, {"kind": "pipeline", "hash_version": HASH_VERSION, **self._about, **self._pipeline.state()})

    def __repr__(self) -> str:
        predicts = ", ".join(self._pipeline.columns).upper()
        return f"<Model of {predicts}, trained on {self._about['data']['words']:,} words>"

    def _repr_html_(self) -> str:
        return self.info._repr_html_()

    def _knows(self, forms: Column) -> Bools:
        return self._pipeline.tagger.lexicon.knows(spelling_attributes(forms)["form"])

    def _annotate(
        self, batches: Iterable[Sentences], parse: bool, keep: Collection[str], jobs: int | None
    ) -> Iterator[Sentences]:
        with task("Parsing, words" if parse else "Tagging, words") as advance:
            for done in in_threads(lambda batch: self._pipeline.annotate(batch, parse=parse, keep=keep), batches, jobs):
                advance(done.word_count)
                yield done

    def _collect(self, batches: Iterable[Sentences], parse: bool, keep: Collection[str], jobs: int | None) -> Corpus:
        return Corpus(Sentences.join(list(self._annotate(batches, parse, keep, jobs))))

    def _stream(
        self, batches: Iterable[Sentences], output: PathLike, parse: bool, keep: Collection[str], jobs: int | None
    ) -> None:
        write_text(output, format_batches(self._annotate(batches, parse, keep, jobs)))


def load_model(path: PathLike) -> Model:
    with open_archive(path) as content:
        if content["kind"] != "pipeline" or content["hash_version"] != HASH_VERSION:
            raise ModelError(f"{path} holds a kind of model that this parsuite does not know. Upgrade parsuite.")
        model = Model(
            Pipeline.restore(content), {key: content[key] for key in ("parsuite_version", "settings", "data")}
        )
        # Templates and labels that do not fit together fail here, in plain Python, and not in later use.
        model._pipeline.annotate(from_tokens([["a", "b"]]), parse=True)
        repr(model), model.info.render("json")
        return model


def _kept(keep: Iterable[str], keep_tags: bool, *, parse: bool) -> set[str]:
    names = {name.strip().lower() for name in (keep.split(",") if isinstance(keep, str) else keep)} - {""}
    for name in sorted(names):
        require_choice("A column to keep", name, (*_TAGS, "tree"))
    if "tree" in names and parse:
        raise UsageError("Parsing replaces the tree. To keep it and predict the tags, use `tag`.")
    return {"head" if name == "tree" else name for name in names}.union(_TAGS if keep_tags else ())
