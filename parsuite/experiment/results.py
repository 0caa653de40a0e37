"""What a study plans and what it finds, and how both print."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean, stdev

from parsuite.base.messages import counted
from parsuite.base.results import Cell, Figure, Result, Table, p_figure, presented
from parsuite.eval.compare.comparison import Comparison, table_across
from parsuite.eval.compare.paper_table import PaperTable
from parsuite.eval.counts import METRICS
from parsuite.eval.learning_curve import LearningCurve
from parsuite.eval.scores import Evaluation, Scores
from parsuite.eval.shift import Shift

TABLES = ("summary", "scores", "gains", "tests", "shift", "correlations", "across", "curves", "published")

_PLACE = ["source", "target"]
# Those of segmenting come last, as most runs are given their tokens.
_SCORES = sorted(METRICS, key=lambda name: name.endswith("_f1"))


@dataclass(frozen=True)
class StudyJob:
    """`status` is `done`, `failed`, `pending` or, if what needs it is done, `unneeded`.

    The output is in the study's folder, under `jobs/KEY`. It is `outdated` if other code than the installed
    parsuite's had a part in it.

    Attributes:
        key: The hash that names it.
        title: What it does, in words.
        seconds: How long it took.
        error: Why it failed.
        warnings: What it warned of.
    """

    key: str
    title: str
    status: str
    seconds: float | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    outdated: bool = False


def outdated_note(jobs: int) -> str:
    return (
        f"Another build of parsuite computed {counted(jobs, 'job')}, which might come out differently now. "
        "`parsuite run --refresh` runs those again, and keeps the old results."
    )


def _notes_on_code(jobs: list[StudyJob]) -> list[str]:
    return [outdated_note(count)] if (count := sum(each.outdated for each in jobs)) else []


@dataclass(frozen=True, repr=False)
class StudyPlan(Result):
    """What `parsuite.plan_study` returns.

    Attributes:
        jobs: Every job, after those that it needs.
    """

    jobs: list[StudyJob]

    def _tables(self) -> list[Table]:
        return [Table(["job", "status", "key"], [[each.title, each.status, each.key] for each in self.jobs])]

    def _notes(self) -> list[str]:
        return _notes_on_code(self.jobs)

    def _conclusions(self) -> list[str]:
        return [f"{counted(len(self.jobs), 'job')}, of which {sum(j.status == 'pending' for j in self.jobs):,} to run."]


@dataclass(frozen=True)
class StudyProblem:
    """One source with one target. `scores` has each method's, by seed. The `shift` is set against the baseline's.

    Attributes:
        source: The name of the treebank that is trained on.
        target: The name of the text that is adapted to and tested on.
        metric: The score that the methods are judged by.
        comparison: The methods against the baseline, if there are several.
    """

    source: str
    target: str
    metric: str
    scores: dict[str, dict[int, Evaluation]]
    comparison: Comparison | None
    shift: Shift | None

    @property
    def name(self) -> str:
        return f"{self.source} to {self.target}" if self.source else self.target

    def mean(self, method: str, metric: str, domain: str | None = None) -> float | None:
        """Return a method's score, averaged over its seeds.

        Args:
            method: The method's name in the study.
            metric: The score to use, such as `las`, `uas` or `upos`.
            domain: One domain of the test data; by default all of it.
        """
        return _mean_over_seeds(
            self, method, metric, lambda each: each.overall if domain is None else each.domains[domain]
        )


def _mean_over_seeds(
    problem: StudyProblem, method: str, metric: str, row: Callable[[Evaluation], Scores]
) -> float | None:
    values = [getattr(row(each), metric) for each in problem.scores[method].values()]
    return None if None in values else fmean(values)


def _summary_row(problem: StudyProblem, method: str, metrics: list[str]) -> list[Cell]:
    runs = [getattr(each.overall, problem.metric) for each in problem.scores[method].values()]
    cells: list[Cell] = [problem.source, problem.target, method, len(runs), *(problem.mean(method, m) for m in metrics)]
    cells.append(_mean_over_seeds(problem, method, problem.metric, lambda each: each.macro))
    cells.append(stdev(runs) if len(runs) > 1 and None not in runs else None)
    if not problem.comparison or not (found := problem.comparison.systems.get(method)):
        return [*cells, None, None, None, ""]
    gain, wins = found.overall.gain if found.overall else None, found.across.sign.wins if found.domains else None
    return [*cells, Figure(gain, "+.2f"), wins, p_figure(found.p_holm), found.outcome]


@dataclass(frozen=True)
class PublishedScore:
    """A figure from the study's table `published`, beside the study's own. Gains are over the baseline.

    Attributes:
        method: The method's name in the study.
        place: A target, or a domain of one.
        published: The score that others found.
        published_gain: The gain that they found.
        score: The study's score, as a mean over its seeds.
        gain: The study's gain.
    """

    method: str
    place: str
    published: float
    published_gain: float | None
    score: float | None
    gain: float | None


@dataclass(frozen=True, repr=False)
class StudyResult(Result):
    """What `parsuite.run_study` returns. With several problems, `across` pools all their domains.

    Attributes:
        title: The study's title.
        baseline: The method that the others are tested against.
        problems: The results of each source with each target.
        jobs: How each job stands.
        notes: What was left out or assumed, in sentences.
        curves: The learning curves of the methods that have one.
        published: The figures of others, beside the study's own.
    """

    title: str
    baseline: str
    problems: list[StudyProblem]
    across: Comparison | None
    jobs: list[StudyJob]
    notes: list[str]
    curves: list[LearningCurve] = field(default_factory=list)
    published: list[PublishedScore] = field(default_factory=list)

    @property
    def failed(self) -> list[StudyJob]:
        return [each for each in self.jobs if each.status == "failed"]

    @property
    def paper_table(self) -> PaperTable | None:
        """That of all problems together or, failing that, of the first."""
        comparisons = filter(None, [self.across, *(each.comparison for each in self.problems)])
        return next((each.paper_table for each in comparisons), None)

    def _tables(self) -> list[Table]:
        runs = [(each, method) for each in self.problems for method in each.scores]
        wanted = dict.fromkeys(["upos", "uas", "las", *(each.metric for each in self.problems)])
        metrics = [name for name in wanted if any(each.mean(method, name) is not None for each, method in runs)]
        header = [*_PLACE, "method", "seeds", *map(METRICS.__getitem__, metrics), "macro", "sd", "gain", "wins", "p"]
        rows = [_summary_row(each, method, metrics) for each, method in runs]
        failed: list[list[Cell]] = [[each.title, each.error] for each in self.failed]
        summary = Table([*header, "outcome"], rows, f"Means over seeds, against {self.baseline}")
        others = _published_table(self), Table(["job", "cause"], failed, "Failed jobs")
        return [summary, *(table for table in others if table.rows)]

    def _notes(self) -> list[str]:
        judged = " or ".join(dict.fromkeys(METRICS[each.metric] for each in self.problems))
        legend = (
            f"macro (the mean of the domains), sd (over seeds), gain and wins (in domains) are of {judged}. "
            "p is corrected by Holm's method for the number of methods."
        )
        warned = {warning: each.title for each in reversed(self.jobs) for warning in each.warnings}
        notes = [legend, *self.notes] if any(each.comparison for each in self.problems) else self.notes
        return notes + _notes_on_code(self.jobs) + [f"{title}: {warning}" for warning, title in warned.items()]

    def _conclusions(self) -> list[str]:
        missing = any(each.status in ("failed", "pending") for each in self.jobs)
        return (
            ["The figures are incomplete: some jobs did not finish. `parsuite run` takes them up."] if missing else []
        )

    def _parts(self) -> Iterator[tuple[str, Result]]:
        yield from ((f"{each.target}: the learning curve of {each.method}", each) for each in self.curves)
        if self.across:
            yield "Across all problems", self.across
        for each in self.problems:
            if each.comparison:
                yield each.name, each.comparison
            elif each.scores:
                method, runs = next(iter(each.scores.items()))
                seed, scores = next(iter(runs.items()))
                yield f"{each.name}: {method}, seed {seed}", scores
            if each.shift:
                yield f"{each.name}: shift", each.shift


def paper_tables(study: StudyResult) -> dict[str, PaperTable]:
    """Return the tables for a paper, by the names of their files."""
    tables = {"paper": study.paper_table}
    for number, each in enumerate(study.problems if len(study.problems) > 1 else (), 1):
        tables[f"paper-{number}"] = each.comparison.paper_table if each.comparison else None
    return {name: table for name, table in tables.items() if table}


def tables_for_files(study: StudyResult) -> dict[str, Table]:
    """The tables that are written as files, each for all problems."""
    scores: list[list[Cell]] = [
        [
            each.source,
            each.target,
            method,
            domain or "overall",
            *(each.mean(method, name, domain) for name in _SCORES),
        ]
        for each in study.problems
        for method, runs in each.scores.items()
        for domain in [*next(iter(runs.values())).domains, None]
    ]
    tables = (
        presented(study).tables[0],
        Table([*_PLACE, "method", "domain", *map(METRICS.__getitem__, _SCORES)], scores),
        _joined_tables(study, lambda each: presented(each.comparison).tables[:1] if each.comparison else []),
        _joined_tables(study, lambda each: [table_across(each.comparison)] if each.comparison else []),
        _joined_tables(study, lambda each: presented(each.shift).tables[:1] if each.shift else []),
        _joined_tables(study, lambda each: presented(each.shift).tables[1:] if each.shift else []),
        table_across(study.across) if study.across else Table([], []),
        _curves_table(study),
        _published_table(study),
    )
    return dict(zip(TABLES, tables, strict=True))


def _published_table(study: StudyResult) -> Table:
    rows: list[list[Cell]] = [
        [row.method, row.place, row.published, Figure(row.published_gain, "+.2f"), row.score, Figure(row.gain, "+.2f")]
        for row in study.published
    ]
    return Table(["method", "on", "published", "its gain", "here", "gain"], rows, "Beside the published figures")


def _curves_table(study: StudyResult) -> Table:
    tables = [(each, presented(each).tables[0]) for each in study.curves]
    rows = [[each.target, each.method, *row] for each, table in tables for row in table.rows]
    return Table(["problem", "method", *(tables[0][1].header if tables else ())], rows)


def _joined_tables(study: StudyResult, tables_of: Callable[[StudyProblem], list[Table]]) -> Table:
    tables = [(each, table) for each in study.problems for table in tables_of(each)]
    header = max((table.header for _, table in tables), key=len, default=[])
    rows = [
        [each.source, each.target, *row, *[None] * (len(header) - len(row))]
        for each, table in tables
        for row in table.rows
    ]
    return Table([*_PLACE, *header], rows)
