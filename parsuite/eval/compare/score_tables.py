"""Tables of scores, in wide or long layout."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from parsuite.base.messages import counted, excerpt
from parsuite.corpus.tables.numbers import Sheet, is_number
from parsuite.corpus.tables.rows import Row, folded
from parsuite.errors import InputError
from parsuite.eval.compare.columns import DATASET, SUMMARY, column_named, header_of, holds_names, label_of

_NUMBERED = {"year", "fold", "month", "week", "date", "no.", "nr", "#", "index"}  # datasets that have numbers for names
_NUMBERED_IF_FIRST = {"split", "set", "part", "batch", "day", "trial", "experiment", "section", "chapter"}
_SYSTEM = {"system", "method", "model", "parser", "tagger", "classifier", "learner", "algorithm"}
_SCORE = {"score", "value", "result", "accuracy"}
_SEED = {"seed", "run", "random seed", "run id", "rep", "repeat", "repetition", "replicate"}
_METRIC = {"metric", ".metric", "measure"}
_USUAL_METRICS = {"upos", "xpos", "uas", "las", "clas", "mlas", "blex", "accuracy", "f1", "precision", "recall"}
_NUMBER_OF, _PART = r"(# ?|n |num |no\. |number of )", "(train|training|dev|test)"
_SIZE = re.compile(
    rf"n|support|{_NUMBER_OF}{_PART}|{_NUMBER_OF}?({_PART} )?"
    r"(size|words|tokens|sents|sentences|docs|documents|samples|examples|instances)"
)
_STATISTIC = re.compile(
    r"^p$|\b(p[ -]?val(ue)?|std\.? ?(dev|err(or)?)|stdev|deviation|standard error|[tz][ -]?(stat|statistic|value)"
    r"|ci ?\d* ?(lo|hi|low|high|lower|upper)|error reduction|effect size)\b|±"
)
_DECIMALS = re.compile(r"[.,]([1-9]|\d[1-9]|[1-9]0|\d{4,})\s*%?$|^0[.,]")
_ROUNDING = 0.001  # as a share of a score
_MAYBE_STATISTIC = re.compile(r"\b(sd|std|se|sem|var|variance|p|ci ?\d*)\b")  # or part of a name, as in SE-ResNet


class ScoreTable(NamedTuple):
    runs: dict[str, dict[str, list[float]]]  # [system][dataset], in the order of the seeds; missing cells are absent
    notes: list[str]
    has_same_seeds: bool  # on all datasets

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        return {name: {at: fmean(values) for at, values in each.items()} for name, each in self.runs.items()}


class _Entry(NamedTuple):
    system: str
    dataset: str
    seed: str
    row: Row
    column: int

    def heading(self, is_by_row: bool) -> str:
        """Return the name that a statistic would stand under: the dataset's, where the systems are in rows."""
        return self.dataset if is_by_row else self.system


def read_scores(sheet: Sheet, baseline: str | None, metric: str | None, *, skips_summaries: bool = True) -> ScoreTable:
    """Where the baseline's name stands shows the layout. Without one, the header must.

    With `skips_summaries`, rows and columns named like an average are left out, the baseline aside.
    """
    sheet, metric = _of_one_metric(_filled_down(sheet, baseline), metric)
    header, rows = header_of(sheet), sheet.rows[1:]
    texts = [index for index in range(len(header)) if holds_names(rows, index)]
    wanted, seed = folded(baseline) if baseline else None, _seed_column(sheet)
    holders = [index for index in texts if any(folded(row.cells[index]) == wanted for row in rows)]
    if wanted in header and holders:
        raise InputError(f"{sheet.name}: {excerpt(baseline or '')} names both a column and a row. Rename one.")
    systems = None if wanted in header else holders[0] if holders else column_named(sheet, _SYSTEM)
    named = [index for index, name in enumerate(header) if name in DATASET or (index == 0 and not name)]
    if header[0] != wanted and not named and not set(texts) - {systems}:
        named = _numbered_datasets(sheet, systems, metric)
    named += [
        at for at, name in enumerate(header) if name in _NUMBERED and at not in named and (systems is None or named)
    ]
    candidates = sorted({*named, *texts} - {systems, seed}, key=lambda at: (at not in texts, at not in named, at))
    labels = _fewest_labels(rows, candidates, [at for at in (systems, seed) if at is not None])
    is_by_row = systems is not None and not any(at in texts or header[at] for at in labels)
    notes = []
    if systems is None and skips_summaries and _ends_with_unnamed_row(rows, labels):
        sheet = replace(sheet, rows=sheet.rows[:-1])
        notes.append(f"Left out line {rows[-1].line}, which seems to be derived from the rest. If not, name it.")
    if systems is None:
        entries = list(_wide(sheet, labels, texts))
    elif is_by_row:
        entries = [each._replace(system=each.dataset, dataset=each.system) for each in _wide(sheet, [systems], texts)]
    else:
        entries = list(_long(sheet, systems, labels, texts, metric))
    unused = [excerpt(sheet.rows[0].cells[at]) for at in texts if at not in (systems, seed, *labels)]
    notes += [f"Left out the column {name}, which holds no numbers." for name in unused]
    names = dict.fromkeys(name for entry in entries for name in entry[:2] if skips_summaries and folded(name) != wanted)
    sums = [name for name in names if SUMMARY.fullmatch(folded(name))]
    statistics = [name for name in _statistics(sheet, entries, is_by_row) if name in names]
    notes += [
        f"Left out {excerpt(name)}, which seems to be derived from the rest. If not, rename it."
        for name in dict.fromkeys([*sums, *statistics])
    ]
    kept = [each for each in entries if not {*each[:2]} & {*sums} and each.heading(is_by_row) not in statistics]
    table = _collect(sheet, kept, notes)
    return _without_last_average(table) if skips_summaries else table


def read_domain_scores(sheet: Sheet, metric: str) -> dict[str, float]:
    """Read one score for each domain: from the column named like the metric, or from the only one."""
    if len(table := read_scores(sheet, None, metric).scores) == 1:
        return next(iter(table.values()))
    named = [scores for name, scores in table.items() if folded(name) == folded(metric)]
    if not named:
        raise InputError(f"{sheet.name} has several sets of scores: {', '.join(table)}. Choose one with --metric.")
    return named[0]


def _ends_with_unnamed_row(rows: Sequence[Row], labels: Sequence[int]) -> bool:
    """A spreadsheet's averages often stand below the datasets without a name."""
    *above, last = (any(row.cells[at] for at in labels) for row in rows)
    return bool(above) and all(above) and not last


def _without_last_average(table: ScoreTable) -> ScoreTable:
    """Whatever its name and language, a last row that is every system's mean of the others is no dataset."""
    fullest = max(table.scores.values(), key=len)
    last = list(fullest)[-1]

    def is_mean(scores: dict[str, float]) -> bool:
        others = [score for name, score in scores.items() if name != last]
        return last in scores and len(set(others)) > 2 and math.isclose(scores[last], fmean(others), rel_tol=_ROUNDING)

    if len(table.runs) < 2 or not all(map(is_mean, table.scores.values())):
        return table
    runs = {system: {name: each[name] for name in each if name != last} for system, each in table.runs.items()}
    note = f"Left out {excerpt(last)}, which is the mean of the rest. If that is by chance, move it up."
    return table._replace(runs=runs, notes=[*table.notes, note])


def _filled_down(sheet: Sheet, baseline: str | None) -> Sheet:
    """A name that stands once for several rows, as in merged cells, holds for them all."""
    header, rows = header_of(sheet), [row._replace(cells=list(row.cells)) for row in sheet.rows]
    if _seed_column(sheet) is None and sum(holds_names(rows[1:], at) for at in range(len(header))) < 2:
        return sheet  # nothing else would tell those rows apart
    for at, name in enumerate(header):
        names_systems = any(folded(row.cells[at]) == folded(baseline) for row in rows[1:]) if baseline else False
        if holds_names(rows[1:], at) and (at == 0 or name in DATASET | _SYSTEM | _METRIC or names_systems):
            for above, row in pairwise(rows[1:]):
                row.cells[at] = row.cells[at] or above.cells[at]
    return replace(sheet, rows=rows)


def _of_one_metric(sheet: Sheet, metric: str | None) -> tuple[Sheet, str | None]:
    """A column of metrics would pass for more datasets. Return one metric's rows, and the metric if unused."""
    header, rows, wanted = header_of(sheet), sheet.rows[1:], folded(metric or "")
    names = {at: [folded(row.cells[at]) for row in rows] for at in range(len(header)) if holds_names(rows, at)}

    def names_metrics(at: int) -> bool:
        are_usual = header[at] not in DATASET and len(_USUAL_METRICS.intersection(names[at])) > 1
        return header[at] in _METRIC or are_usual or (bool(wanted) and wanted in names[at])

    column = next(filter(names_metrics, names), None)
    if column is None:
        return sheet, metric
    metrics = names.pop(column)
    if wanted in metrics:
        rows, metric = [row for row, own in zip(rows, metrics, strict=True) if own == wanted], None
    else:
        cases = [tuple(cells[at] for cells in names.values()) for at in range(len(rows))]
        has_several = len(set(zip(cases, metrics, strict=True))) > len(set(cases))
        if has_several or (wanted and wanted not in header):
            listed = ", ".join(map(excerpt, dict.fromkeys(row.cells[column] for row in rows)))
            raise InputError(f"{sheet.name} has scores by these metrics: {listed}. Choose one with --metric.")
    without = [row._replace(cells=row.cells[:column] + row.cells[column + 1 :]) for row in (sheet.rows[0], *rows)]
    return replace(sheet, rows=without), metric


def _seed_column(sheet: Sheet) -> int | None:
    """The folds of a dataset are its runs. Where no dataset is named, each fold is one."""
    has_datasets = any(name in DATASET for name in header_of(sheet))
    seed = column_named(sheet, _SEED)
    return column_named(sheet, {"fold"}) if seed is None and has_datasets else seed


def _numbered_datasets(sheet: Sheet, systems: int | None, metric: str | None) -> list[int]:
    """Return the column that names the datasets by numbers, in a table that has no other names for them."""
    header, rows, at = header_of(sheet), sheet.rows[1:], int(systems == 0)
    scores = [name for column, name in enumerate(header) if column not in (at, systems, _seed_column(sheet))]
    is_long = len(scores) == 1 or bool(set(scores) & {*_SCORE, folded(metric or "")})
    if not scores or (systems is not None and not is_long):
        return []
    if header[at] in _NUMBERED | _NUMBERED_IF_FIRST:
        return [at]
    if systems is not None or len(scores) < 2 or not all(row.cells[0].isdecimal() for row in rows):
        return []
    # Scores seldom count up from 1, or look like years.
    numbers = list(dict.fromkeys(int(row.cells[0]) for row in rows))
    counts_up = numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    others = [sheet.number(row, at) or 0 for row in rows for at in range(1, len(header)) if is_number(row.cells[at])]
    return [0] if len(numbers) > 1 and (counts_up or min(numbers) > 100 >= max(others, default=0)) else []


def _statistics(sheet: Sheet, entries: Sequence[_Entry], is_by_row: bool) -> list[str]:
    """Return the names such as `old_std` and `p`. A doubtful one counts if its values are far below the scores."""
    sizes: defaultdict[str, list[float]] = defaultdict(list)
    for each in entries:
        value = sheet.number(each.row, each.column) if is_number(each.row.cells[each.column]) else None
        sizes[each.heading(is_by_row)] += [] if value is None else [abs(value)]
    certain = [name for name in sizes if _STATISTIC.search(folded(name))]
    doubtful = [name for name in sizes if name not in certain and _MAYBE_STATISTIC.search(folded(name))]
    usual = median([size for name in sizes if name not in certain + doubtful for size in sizes[name]] or [0])
    return certain + [name for name in doubtful if 3 * median(sizes[name] or [0]) < usual]


def _fewest_labels(rows: Sequence[Row], candidates: list[int], others: list[int]) -> list[int]:
    """A dataset may be named by several columns, such as a source and a target. Remarks are no part of it."""
    for count in range(1, len(candidates)):
        if len({tuple(row.cells[at] for at in candidates[:count] + others) for row in rows}) == len(rows):
            return candidates[:count]
    return candidates


def _wide(sheet: Sheet, labels: Sequence[int], texts: Sequence[int]) -> Iterator[_Entry]:
    seed = _seed_column(sheet)
    for column, name in enumerate(header_of(sheet)):
        holds_no_scores = column in (*labels, *texts, seed) or name in DATASET | _NUMBERED
        if name and not holds_no_scores and not _holds_sizes(sheet, column):  # one without a heading numbers the rows
            for row in sheet.rows[1:]:
                run = "" if seed is None else row.cells[seed]
                yield _Entry(sheet.rows[0].cells[column], label_of(row, labels), run, row, column)


def _long(
    sheet: Sheet, systems: int, labels: Sequence[int], texts: Sequence[int], metric: str | None
) -> Iterator[_Entry]:
    header, seed = header_of(sheet), _seed_column(sheet)
    numeric = [
        at
        for at, name in enumerate(header)
        if at not in (systems, seed, *labels, *texts) and name and not _holds_sizes(sheet, at)
    ]
    numeric = [at for at in numeric if header[at] == folded(metric or "") or not _is_spread(header[at], header)]
    chosen = [at for at in numeric if header[at] == folded(metric or "")] or [
        at
        for at in numeric
        if (header[at] in _SCORE and (not metric or len(numeric) == 1)) or (len(numeric) == 1 and not metric)
    ]
    if len(chosen) != 1:
        names = ", ".join(excerpt(sheet.rows[0].cells[at]) for at in numeric) or "none"
        raise InputError(f"{sheet.name}: which column holds the scores? It has {names}. Choose one with --metric.")
    for row in sheet.rows[1:]:
        if not row.cells[systems] or not any(row.cells[at] for at in labels):
            raise InputError(f"{sheet.name}:{row.line}: the system or the dataset is missing. Name both on every row.")
        yield _Entry(row.cells[systems], label_of(row, labels), "" if seed is None else row.cells[seed], row, chosen[0])


def _holds_sizes(sheet: Sheet, column: int) -> bool:
    """A system or a dataset may be called `docs` too, but its scores have decimals."""
    cells = (row.cells[column].strip() for row in sheet.rows[1:])
    return bool(_SIZE.fullmatch(header_of(sheet)[column])) and not any(map(_DECIMALS.search, cells))


def _is_spread(name: str, header: Sequence[str]) -> bool:
    """Whether a long table's column only describes another, as `las_sd` does."""
    rest = _MAYBE_STATISTIC.sub("", name).strip(" ().-")
    return rest != name and bool(rest) and rest in header


def _collect(sheet: Sheet, entries: Sequence[_Entry], notes: list[str]) -> ScoreTable:
    spellings: dict[tuple[int, str], str] = {}
    runs: defaultdict[str, defaultdict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    seen = set()
    for entry in entries:
        system, dataset = (spellings.setdefault((role, folded(name)), name) for role, name in enumerate(entry[:2]))
        if (system, dataset, entry.seed) in seen:
            raise InputError(
                f"{sheet.name}:{entry.row.line}: {excerpt(system)} has a second score for {excerpt(dataset)}. "
                "Remove one, or tell the runs apart in a column named `seed`."
            )
        seen.add((system, dataset, entry.seed))
        known = runs[system]
        if (value := sheet.number(entry.row, entry.column)) is not None:
            known[dataset][entry.seed] = value
    if not any(runs.values()):
        raise InputError(f"{sheet.name} holds no scores. It needs a row for each dataset and a column for each system.")
    if (most := max(len(values) for each in runs.values() for values in each.values())) > 1:
        notes.append(f"Scores are means of up to {counted(most, 'seed')}. The tests do not allow for their spread.")
    in_order = {
        name: {at: [values[seed] for seed in sorted(values)] for at, values in each.items()}
        for name, each in runs.items()
    }
    return ScoreTable(in_order, notes, all(len(set(map(frozenset, each.values()))) < 2 for each in runs.values()))
