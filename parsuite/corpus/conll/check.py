"""What a corpus holds, and what is wrong with it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from parsuite.base.files import PathOrFile
from parsuite.base.messages import counted
from parsuite.base.results import Cell, Result, Table
from parsuite.corpus.conll.doubts import doubts_in, warning_of_too_many_values
from parsuite.corpus.conll.problems import MAX_DISTINCT_TAGS, Fault
from parsuite.corpus.decoding import display_name
from parsuite.corpus.documents import document_numbers
from parsuite.corpus.domains import find_domains
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import has_crossing_arcs, root_counts

_ANNOTATION = ("lemma", "upos", "xpos", "feats", "head", "deprel")


@dataclass(frozen=True)
class FileSummary:
    """Counts over a file's valid sentences. `annotated` counts words, and `distinct` values, by column."""

    file: str
    format: str
    sentences: int
    words: int
    documents: int
    longest_sentence: int
    non_projective: int
    several_roots: int
    annotated: dict[str, int]
    distinct: dict[str, int]
    domains: dict[str, int]
    invalid_sentences: int


@dataclass(frozen=True, repr=False)
class CheckResult(Result):
    """What `parsuite.check` found. The `doubts` are likely slips, which stop nothing.

    Attributes:
        ok: Whether there are no problems.
        files: What each file holds.
        problems: Every fault, with its line.
        warnings: What calls for care, in sentences.
    """

    ok: bool
    files: list[FileSummary]
    problems: list[Fault]
    warnings: list[str]
    doubts: list[Fault] = field(default_factory=list)

    def _tables(self) -> list[Table]:
        header = ["file", "format", "sentences", "words", "documents", "longest", "non-projective", "invalid"]
        rows = [
            (
                f.file,
                f.format,
                f.sentences,
                f.words,
                f.documents,
                f.longest_sentence,
                f.non_projective,
                f.invalid_sentences,
            )
            for f in self.files
        ]
        filled: list[tuple[Cell, ...]] = [
            (f.file, *(100 * f.annotated[name] / f.words for name in _ANNOTATION)) for f in self.files if f.words
        ]
        domains = [(f.file, name, sentences) for f in self.files for name, sentences in f.domains.items()]
        others = [
            Table(["file", *map(str.upper, _ANNOTATION)], filled, "Annotated words, %"),
            Table(["file", "domain", "sentences"], domains, "Domains"),
        ]
        return [Table(header, rows), *(table for table in others if table.rows)]

    def _notes(self) -> list[str]:
        problems = counted(len(self.problems), "problem") if self.problems else "No problems"
        return [*self.warnings, problems + (f", and {counted(len(self.doubts), 'doubt')}." if self.doubts else ".")]


def check_files(sources: Iterable[PathOrFile], reader: Reader) -> CheckResult:
    summaries, doubts = [], []
    warnings: list[str] = []
    for path in reader.all_files(sources):
        skipped = reader.skipped
        sentences = Sentences.join(list(reader.segmented(reader.scan([path]))))
        summaries.append(
            _summarise(str(path) if isinstance(path, Path) else display_name(path), sentences, reader.skipped - skipped)
        )
        warnings += _warnings(summaries[-1], sentences)
        doubts += doubts_in(sentences)
    return CheckResult(not reader.problems, summaries, reader.problems, warnings, doubts)


def _summarise(file: str, sentences: Sentences, invalid: int) -> FileSummary:
    is_text = bool(sentences.frames) and not sentences.frames[0].line_per_word
    domains = find_domains(sentences.frames).names if len(sentences) else None
    return FileSummary(
        file=file,
        format="text" if is_text else "conllx" if sentences.layout.conllx else "conllu",
        sentences=len(sentences),
        words=sentences.word_count,
        documents=int(document_numbers(sentences.frames).max(initial=-1)) + 1,
        longest_sentence=int(sentences.lengths.max(initial=0)),
        non_projective=int(has_crossing_arcs(sentences).sum()),
        several_roots=int((root_counts(sentences) > 1).sum()),
        annotated={name: int(sentences.is_annotated(name).sum()) for name in _ANNOTATION},
        distinct={name: len(sentences[name].distinct()) for name in ("form", "upos", "xpos", "feats", "deprel")},
        domains=dict(sorted(Counter(domains.tolist()).items())) if domains else {},
        invalid_sentences=invalid,
    )


def _warnings(summary: FileSummary, sentences: Sentences) -> Iterable[str]:
    if not summary.sentences and not summary.invalid_sentences:
        yield f"{summary.file} is empty."
    if summary.format == "text" and not any(summary.annotated.values()):
        yield f"{summary.file} is not in CoNLL format, so it was read as text. If it is, pass --input-format."
    if summary.several_roots:
        yield f"{summary.file}: several roots in {counted(summary.several_roots, 'sentence')}. A parser learns one."
    for name in ("upos", "xpos", "deprel"):
        if summary.distinct[name] > MAX_DISTINCT_TAGS:
            yield f"{summary.file}: {name.upper()} has {summary.distinct[name]:,} values, too many to train on."
        elif warning := warning_of_too_many_values(sentences, name):
            yield f"{summary.file}: {warning}"
